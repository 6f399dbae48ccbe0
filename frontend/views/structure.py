"""Structure changes and type mappings."""

from django.http import HttpResponse

from controlplane.organizations.permissions import Permission
from controlplane.structure import services as structure
from frontend.forms.sources import TypeMappingsForm
from frontend.screen import FORM, Screen, inside

PAGE_SIZE = 50


@inside(Permission.MONITORING_READ)
def overview(screen: Screen) -> HttpResponse:
    page = structure.list_changes(screen.access, screen.query.get("cursor"), PAGE_SIZE)
    return screen.render("structure/page", differences=structure.list_differences(screen.access), page=page)


@inside(Permission.TABLES_UPDATE, ("POST",))
def accept(screen: Screen, target: str) -> HttpResponse:
    structure.accept(screen.access, target, screen.query.get("column", ""), screen.query.get("renamed_to"))
    return screen.go(screen.url("structure"), stay=True)


@inside(Permission.SOURCES_UPDATE, FORM)
def type_mappings(screen: Screen, source: str) -> HttpResponse:
    form = TypeMappingsForm(screen.posted, structure.type_mappings(screen.access, source))
    context = {"title": "Type mappings", "subtitle": source, "submit": "Save"}

    def submit(_: object) -> HttpResponse:
        # Widening cannot be undone, so what it touches is shown first.
        planned = structure.map_types(screen.access, source, form.mappings, dry_run=True)
        if planned.tables and not form.was_shown:
            return screen.render(
                "structure/mappings", form=form, planned=planned, **context | {"submit": "Widen and save"}
            )
        structure.map_types(screen.access, source, form.mappings)
        return screen.go(screen.url("source", source), stay=True)

    return screen.form(form, submit, "structure/mappings", **context)
