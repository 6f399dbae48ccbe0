"""Looking at one table, file or endpoint of a source."""

from typing import Any

from django.http import HttpResponse

from controlplane.organizations.permissions import Permission
from controlplane.sources import services as sources
from dataplane.connectors import connector_class
from dataplane.errors import Invalid, SourceError
from dataplane.warehouse.structure.resolving import default_key
from frontend.forms.sources import ReadingForm
from frontend.screen import FORM, Screen, inside


@inside(Permission.SOURCES_READ)
def columns(screen: Screen, source: str) -> HttpResponse:
    shape = sources.describe(screen.access, source, screen.query.get("schema", ""), screen.query.get("table", ""))
    subtitle = f"{source} / {shape.schema} / {shape.table}"
    return screen.render(
        "sources/columns", title="Columns", subtitle=subtitle, source=source, shape=shape, key=default_key(shape)
    )


@inside(Permission.SOURCES_PREVIEW, FORM)
def preview(screen: Screen, source: str) -> HttpResponse:
    found, file = sources.get_source(screen.access, source), screen.query.get("file")
    if found.has_dictionary:
        schema, table = screen.query.get("schema", ""), screen.query.get("table", "")
        rows = sources.preview(screen.access, source, schema, table, file)
        subtitle = f"{source} / {schema} / {table}"
        return screen.render("sources/preview", title="Preview", subtitle=subtitle, preview=rows)

    form = ReadingForm(screen.posted, connector_class(found.type))
    subtitle = f"{source} / {file}" if file else source
    context = {"title": "Preview", "subtitle": subtitle, "source": source, "file": file, "submit": "Preview"}

    def show(values: dict[str, Any]) -> HttpResponse:
        rows = sources.preview(screen.access, source, "", values.get("table", ""), file, form.options)
        return screen.render("sources/reading", form=form, preview=rows, table=values.get("table"), **context)

    if file and not form.is_bound:
        try:
            return show({})
        except (Invalid, SourceError) as error:
            context["problem"] = error.full_text  # Other read options may mend it.
    return screen.form(form, show, "sources/reading", **context)
