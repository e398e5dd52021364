"""Why a GPU is missing."""

from __future__ import annotations

from dataclasses import dataclass

from gpula import _core
from gpula._html import html_table

__all__ = ["Diagnosis", "Finding", "doctor"]


@dataclass(frozen=True)
class Finding:
    """One line of the checklist. `status` is "ok", "note" or "problem"."""

    step: str
    status: str
    cause: str
    message: str
    remedy: str


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The doctor's report. `unusable_gpus` holds the first broken step of each such GPU."""

    summary: str
    working_devices: list[str]
    unusable_gpus: list[Finding]
    findings: list[Finding]
    checklist: str

    def __repr__(self) -> str:
        return self.checklist.rstrip()

    def _repr_html_(self) -> str:
        rows = [[f.step, f.status, f.message, f.remedy] for f in self.findings]
        rows += [["unusable GPU", f.status, f.message, f.remedy] for f in self.unusable_gpus]
        return html_table(["step", "status", "finding", "remedy"], rows, self.summary)


def _findings(found: list[_core.Finding]) -> list[Finding]:
    return [Finding(f.step, f.status, f.cause, f.message, f.remedy) for f in found]


def doctor() -> Diagnosis:
    """Checks each step from the hardware to a computed kernel. It changes nothing."""
    found = _core.diagnose()
    return Diagnosis(
        found.summary,
        found.working_devices,
        _findings(found.unusable_gpus),
        _findings(found.findings),
        found.checklist,
    )
