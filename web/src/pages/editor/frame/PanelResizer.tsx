import { t } from "@lingui/core/macro";
import { usePreferences } from "@/stores/preferences";
import styles from "./frame.module.css";

const [MIN_WIDTH, MAX_WIDTH] = [320, 800];
const KEY_STEPS: Record<string, number> = { ArrowLeft: 24, ArrowRight: -24 };

function resize(width: number): void {
  usePreferences.setState({
    panelWidth: Math.round(Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, width))),
  });
}

export function PanelResizer() {
  const width = usePreferences((preferences) => preferences.panelWidth);
  return (
    <div
      className={styles.resizer}
      role="separator"
      aria-orientation="vertical"
      aria-label={t`Width of the side panel`}
      aria-valuenow={width}
      aria-valuemin={MIN_WIDTH}
      aria-valuemax={MAX_WIDTH}
      tabIndex={0}
      onKeyDown={({ key }) => resize(width + (KEY_STEPS[key] ?? 0))}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) && resize(innerWidth - event.clientX)
      }
    />
  );
}
