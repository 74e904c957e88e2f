import { useEffect, type ComponentType } from "react";
import { create } from "zustand";
import { Loading } from "./Spinner";

function LoadingOrThrow({ loadError }: { loadError?: Error }) {
  if (loadError) throw loadError;
  return <Loading />;
}

/**
 * A component whose script is fetched on demand, or earlier by `preload`. React's `lazy` won't do
 * where speed shows: it keeps its fallback up for 300 ms, even if the script is already there.
 */
export function preloadable<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  StandIn: ComponentType<Props & { loadError?: Error }> = LoadingOrThrow,
) {
  const useLoad = create<{ Loaded?: ComponentType<Props>; loadError?: Error }>(() => ({}));
  const preload = () => {
    load().then(
      (Loaded) => useLoad.setState({ Loaded }),
      (loadError: Error) => useLoad.setState({ loadError }),
    );
  };
  function Preloadable(props: Props) {
    const { Loaded, loadError } = useLoad();
    useEffect(preload, []);
    return Loaded ? <Loaded {...props} /> : <StandIn {...props} loadError={loadError} />;
  }
  return Object.assign(Preloadable, { preload });
}

/** A stand-in that takes no room, for a dialog or a dock. */
export function Unseen({ loadError }: { loadError?: Error }) {
  if (loadError) throw loadError;
  return null;
}
