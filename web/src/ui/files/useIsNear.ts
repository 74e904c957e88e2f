import { useEffect, useState } from "react";

/** Whether an element is on screen, or within a screen of it in the scrolling `root`. */
export function useIsNear(root?: Element | null) {
  const [element, setElement] = useState<Element | null>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    if (!element) return;
    const observer = new IntersectionObserver((seen) => setNear(seen.at(-1)!.isIntersecting), {
      root,
      rootMargin: root ? "100%" : undefined,
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [element, root]);
  return [setElement, isNear] as const;
}
