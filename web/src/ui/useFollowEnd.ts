import { useCallback } from "react";

const NEAR_END = 32;

/** A ref for a scrolling box with one child: it follows the child's growth unless scrolled away. */
export function useFollowEnd() {
  return useCallback((box: HTMLElement | null) => {
    if (!box?.firstElementChild) return;
    let following = true;
    let lastTop = 0;
    const onScroll = () => {
      const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END;
      following = atEnd || (following && box.scrollTop >= lastTop);
      lastTop = box.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (following) box.scrollTop = box.scrollHeight;
    });
    observer.observe(box.firstElementChild);
    box.addEventListener("scroll", onScroll);
    return () => {
      observer.disconnect();
      box.removeEventListener("scroll", onScroll);
    };
  }, []);
}
