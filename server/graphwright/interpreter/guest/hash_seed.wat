;; A shared library that sets PYTHONHASHSEED before Python starts. componentize-py has no option for that.
;; Without it, each build would order a set of strings differently, and saved tests would fail on another machine.
(module
  (@dylink.0 (mem-info (memory 32 0)) (needed "libc.so"))
  (import "env" "memory" (memory 1))
  (import "env" "__memory_base" (global $base i32))
  (import "env" "putenv" (func $putenv (param i32) (result i32)))
  (data (global.get $base) "PYTHONHASHSEED=0\00")
  (func (export "_initialize") (drop (call $putenv (global.get $base)))))
