import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { functionQuery } from "@/api/project";
import { withKey } from "@/json";
import { isRecord } from "@/model/document";
import { mapValueSchema } from "@/model/settings";
import { Loading } from "@/ui";
import { Problems } from "../diagnostics/Problem";
import forms from "../forms/forms.module.css";
import styles from "../project/project.module.css";
import { MapSetting } from "./MapSetting";
import { asText, rowKey, siblingOf, useNodeForm, type ContainerProps } from "./nodeForm";

/** A row for each parameter of the function that the `function` setting names. */
export function ArgumentsSetting(props: ContainerProps) {
  const { schema, value, path, label, onChange, Setting } = props;
  const form = useNodeForm();
  const about = useQuery(functionQuery(asText(siblingOf(form, path, "function"))));
  if (about.isLoading) return <Loading />;

  const given = Object.entries(isRecord(value) ? value : {});
  const parameters = about.data?.parameters ?? [];
  const isKnown = ([key]: [string, unknown]) => parameters.some(({ name }) => name === key);
  const known = Object.fromEntries(given.filter(isKnown));
  const others = Object.fromEntries(given.filter((entry) => !isKnown(entry)));
  const hasOthers = !about.data || about.data.takes_others || !given.every(isKnown);
  return (
    <div className={forms.tight}>
      {parameters.map(({ name, type, description, required, default: fallback }) => (
        <div
          key={name}
          className={`${forms.box} ${forms.tight}`}
          role="group"
          aria-label={`${label}: ${name}`}
          data-setting={rowKey([...path, name])}
        >
          <div className={styles.parameter}>
            <code>{name}</code>
            <small title={type}>{type}</small>
          </div>
          <Setting
            schema={mapValueSchema(schema)}
            value={Object.hasOwn(known, name) ? known[name] : undefined}
            path={[...path, name]}
            label={t`Value of ${{ key: name }}`}
            placeholder={required ? undefined : fallback ? t`Default: ${fallback}` : t`Optional`}
            onChange={(next, group) =>
              onChange(withKey(Object.fromEntries(given), name, next || undefined), group)
            }
          />
          {description && <p className={forms.hint}>{description}</p>}
          <Problems diagnostics={form.problems.get(rowKey([...path, name])) ?? []} />
        </div>
      ))}
      {hasOthers ? (
        <MapSetting
          {...props}
          value={others}
          onChange={(next, group) => onChange({ ...known, ...(isRecord(next) && next) }, group)}
        />
      ) : (
        !parameters.length && <p className={forms.hint}>{t`This function takes nothing.`}</p>
      )}
    </div>
  );
}
