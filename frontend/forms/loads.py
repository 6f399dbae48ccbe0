"""Starting, undoing and mending loads."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from dataplane.definitions import LoadType, TableDefinition
from dataplane.records import Drift, Table, Undo
from dataplane.warehouse.structure.differences import accepting
from dataplane.warehouse.tiers import TIERS
from frontend.wording import LOAD_TYPES, counted


class RunForm(forms.Form):
    def __init__(self, data: Any, initial: Mapping[str, Any], overrides: Iterable[str], table: Table | None) -> None:
        super().__init__(data, initial=dict(initial))
        usual = table.load_type if table else None
        choices = [(name, f"{name}: {LOAD_TYPES[name]}") for name in overrides if name != usual]
        warning = ""
        if table and LoadType.OVERWRITE in dict(choices):
            warning = (
                f" OVERWRITE deletes the {counted(table.versions, 'version')} in history, and needs the tick below."
            )
        self.fields["load_type"] = forms.ChoiceField(
            choices=[("", f"{usual}, as the table is set" if usual else "As each table is set"), *choices],
            required=False,
            help_text=f"Another type holds for this run only.{warning}",
            widget=forms.Select({"autofocus": True}),
        )
        if (table and not table.definition.file) or initial.get("load_filter"):
            self.fields["load_filter"] = forms.CharField(
                label="Only these rows",
                required=False,
                help_text="An optional SQL condition. A filtered run closes nothing and leaves the watermark.",
            )
        self.fields["allow_shrink"] = forms.BooleanField(
            label="Allow this run to remove many records",
            required=False,
            help_text="Otherwise a load that would remove a large part of a table stops, and changes nothing.",
        )

    def offer_tiers(self) -> None:
        tiers = [(tier, tier) for tier in TIERS]
        self.fields["running_tier"] = forms.ChoiceField(
            label="RunningTier",
            choices=[("", "Do not scale"), ("HighServiceTier", "HighServiceTier"), *tiers],
            required=False,
            help_text="The database's tier during the run.",
        )
        self.fields["revert_to_tier"] = forms.ChoiceField(
            label="RevertToTier",
            choices=[("", "DefaultServiceTier"), *tiers],
            required=False,
            help_text="Its tier afterwards, however it ends.",
        )


class UndoForm(forms.Form):
    """The confirmation holds for the counts that were shown, not for those of a load that ran in the meantime."""

    confirmed = forms.BooleanField()

    def __init__(self, data: Any, undo: Undo) -> None:
        self.counts = f"{undo.loads}-{undo.deleted}-{undo.reopened}"
        self.is_outdated = data is not None and data.get("shown") != self.counts
        super().__init__({} if self.is_outdated else data)
        self.fields["confirmed"].label = f"Delete {counted(undo.deleted, 'version')} from history for good"
        self.fields["confirmed"].error_messages = {"required": "Tick the box to confirm."}

    def clean(self) -> None:
        if self.is_outdated:
            raise forms.ValidationError("The table has changed since this was opened. Check the new counts.")


class DriftForm(forms.Form):
    """One decision for each column that is gone or has another type."""

    _RETIRE = "retire"
    _RENAME = "rename:"

    def __init__(self, data: Any, drift: Drift) -> None:
        super().__init__(data)
        self.drift = drift
        fates = [(self._RETIRE, "Retire it: keep its history, and leave it empty from now on")]
        fates += [(self._RENAME + name, f"It was renamed to {name}") for name in drift.added]
        for position, name in enumerate(drift.missing):
            self.fields[f"missing_{position}"] = forms.ChoiceField(
                label=f"What happened to {name}?", choices=[("", "Choose"), *fates]
            )
        for position, change in enumerate(drift.retyped):
            self.fields[f"retyped_{position}"] = forms.BooleanField(
                label=f"Store {change.column} as {change.keep_as}",
                help_text=f"History holds it as {change.stored}; the source now has {change.source}.",
            )

    def changes(self, definition: TableDefinition) -> dict[str, Any]:
        fates = {name: self.cleaned_data[f"missing_{position}"] for position, name in enumerate(self.drift.missing)}
        missing = {name: fate.partition(self._RENAME)[2] or None for name, fate in fates.items()}
        return accepting(definition, missing, self.drift.retyped)
