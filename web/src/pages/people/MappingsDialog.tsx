import { t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { groupsQuery } from "@/api/groups";
import { singleSignOn, type Mapping, type Mappings, type SingleSignOn } from "@/api/singleSignOn";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { Button, FormRow, IconButton, Input, Select } from "@/ui";
import { FormDialog } from "@/widgets/accounts/FormDialog";
import { roleOptions } from "@/widgets/accounts/roles";
import styles from "./people.module.css";

export function MappingsDialog({ setup, onClose }: { setup: SingleSignOn; onClose: () => void }) {
  const { id: workspace } = useWorkspaces();
  const [mappings, setMappings] = useState(setup.mappings);
  const [default_role, setDefaultRole] = useState(setup.default_role);
  const save = useMutation({
    mutationFn: () => singleSignOn.setMappings({ mappings, default_role }),
    onSuccess: onClose,
  });
  const blank: Mapping = { provider_group: "", role: "member", workspace };
  return (
    <FormDialog
      title={t`What the provider’s groups give`}
      description={t`This replaces a person’s roles each time that they sign in. Spell each group exactly as the provider sends it.`}
      width={760}
      action={t`Save`}
      save={save}
      onClose={onClose}
    >
      {mappings.map((mapping, index) => (
        <MappingRow
          key={index}
          mapping={mapping}
          onChange={(change) => setMappings(mappings.with(index, { ...mapping, ...change }))}
          onRemove={() => setMappings(mappings.toSpliced(index, 1))}
        />
      ))}
      <div>
        <Button icon={Plus} onClick={() => setMappings([...mappings, blank])}>
          {t`Add a mapping`}
        </Button>
      </div>
      <FormRow
        label={t`Everybody else`}
        hint={t`For anybody at the provider who gets no role above. The role is in the default workspace.`}
      >
        {(control) => (
          <Select
            {...control}
            value={default_role ?? ""}
            options={[
              { value: "", label: t`Refuse them` },
              ...roleOptions().filter(({ value }) => value !== "admin"),
            ]}
            onChange={(role) => setDefaultRole((role || null) as Mappings["default_role"])}
          />
        )}
      </FormRow>
    </FormDialog>
  );
}

interface MappingRowProps {
  mapping: Mapping;
  onChange: (change: Partial<Mapping>) => void;
  onRemove: () => void;
}

function MappingRow({ mapping, onChange, onRemove }: MappingRowProps) {
  const { all, hasSeveral } = useWorkspaces();
  const { data: groups = [] } = useQuery(groupsQuery);
  const none = { value: "", label: t`None` } as const;
  const isPlaced = Boolean(mapping.role) && mapping.role !== "admin";
  return (
    <div className={styles.mapping}>
      <FormRow label={t`Provider’s group`}>
        {(control) => (
          <Input
            {...control}
            required
            mono
            value={mapping.provider_group}
            onChange={({ target }) => onChange({ provider_group: target.value })}
          />
        )}
      </FormRow>
      <FormRow label={t`Role`}>
        {(control) => (
          <Select
            {...control}
            value={mapping.role ?? ""}
            options={[none, ...roleOptions()]}
            onChange={(role) => onChange({ role: role || null })}
          />
        )}
      </FormRow>
      {hasSeveral && (
        <FormRow label={t`Workspace`}>
          {(control) => (
            <Select
              {...control}
              disabled={!isPlaced}
              placeholder={t`All`}
              value={isPlaced ? (mapping.workspace ?? "") : ""}
              options={all.map(({ id, name }) => ({ value: id, label: name }))}
              onChange={(workspace) => onChange({ workspace })}
            />
          )}
        </FormRow>
      )}
      <FormRow label={t`Group here`}>
        {(control) => (
          <Select
            {...control}
            value={mapping.group ?? ""}
            options={[none, ...groups.map(({ name }) => ({ value: name, label: `@${name}` }))]}
            onChange={(group) => onChange({ group: group || null })}
          />
        )}
      </FormRow>
      <IconButton icon={Trash2} label={t`Remove this mapping`} onClick={onRemove} />
    </div>
  );
}
