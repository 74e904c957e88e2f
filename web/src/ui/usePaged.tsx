import { t } from "@lingui/core/macro";
import { useState } from "react";
import { Button } from "./Button";
import { formatNumber } from "./format";

export const PAGE = 50;

/** The first part of a long list, and a button for more. `followGrowth` shows a row just added. */
export function usePaged<Item>(items: readonly Item[], { followGrowth = false } = {}) {
  const [limit, setLimit] = useState(PAGE);
  const [firstLength] = useState(items.length);
  const count = followGrowth && items.length > firstLength ? items.length : limit;
  const hidden = items.length - count;
  return {
    shown: items.slice(0, count),
    more: hidden > 0 && (
      <Button size="sm" variant="ghost" onClick={() => setLimit(limit * 4)}>
        {t`Show more (${{ count: formatNumber(hidden) }} left)`}
      </Button>
    ),
  };
}
