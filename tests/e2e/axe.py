"""Accessibility checks by axe-core, which `npm install` puts in web/."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"


def faults(page):
    """The serious and critical faults on the page as it stands, in the light theme and the dark."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        for fault in page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)"):
            if fault["impact"] in ("serious", "critical"):
                found += [f"{scheme}: {node['html']}: {node['failureSummary']}" for node in fault["nodes"]]
    return found
