import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { basesQuery } from "@/api/knowledge";
import { connectionsQuery } from "@/api/queries";
import { useCatalog } from "@/stores/catalog";
import forms from "../forms/forms.module.css";
import styles from "./NamesSetting.module.css";
import { asText, type SettingProps } from "./nodeForm";

/** By name, the label of each choice. */
function useChoices(kind: string | undefined): Map<string, string> {
  const types = useCatalog((state) => state.types);
  const connections = useQuery({ ...connectionsQuery, enabled: kind === "connections" });
  const bases = useQuery({ ...basesQuery, enabled: kind === "knowledge" });
  if (kind === "types") return new Map([...types].map(([name, { title }]) => [name, title]));
  const named = (kind === "connections" ? connections.data : bases.data) ?? [];
  return new Map(named.map(({ name }) => [name, name]));
}

/** Picks any number of node types, connections or knowledge bases. */
export function NamesSetting({ schema, value, label, onChange }: SettingProps) {
  const choices = useChoices(schema["x-kind"]);
  const picked = Array.isArray(value) ? value.map(asText) : [];
  const names = [...new Set([...choices.keys(), ...picked])];
  const toggle = (name: string) =>
    onChange(picked.includes(name) ? picked.filter((other) => other !== name) : [...picked, name]);
  if (names.length === 0) return <p className={forms.hint}>{t`There are none yet.`}</p>;
  return (
    <div className={styles.names} role="group" aria-label={label}>
      {names.map((name) => (
        <label key={name}>
          <input type="checkbox" checked={picked.includes(name)} onChange={() => toggle(name)} />
          <span>{choices.get(name) ?? t`${name} (missing)`}</span>
        </label>
      ))}
    </div>
  );
}
