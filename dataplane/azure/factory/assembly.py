"""Everything that Yres publishes, each resource after those that it refers to."""

from collections.abc import Sequence
from itertools import groupby

from dataplane.azure.factory import catalogue, links, loads, ranges, workflows
from dataplane.azure.factory.links import FactorySource
from dataplane.azure.site import AzureSite
from dataplane.connectors.factory_form import Json
from dataplane.errors import Invalid
from dataplane.warehouse.routines.status import DIRECT_WORKFLOW, DYNAMIC_WORKFLOW

Resources = dict[str, dict[str, Json]]

_SWITCH_CASES = 25
MAX_SOURCES = 500  # They fill 20 of the switch's cases, which leaves room for a part-filled pipeline of each type.


def source_resources(site: AzureSite, source: FactorySource) -> Resources:
    """What belongs to this source alone."""
    name, has_catalogue = links.link_name(source.name), source.form.questions is not None
    return {
        "linkedServices": {name: links.source_linked_service(site, source)},
        "datasets": {name: links.source_dataset(site, source)},
        "pipelines": {catalogue.pipeline_name(source.name): catalogue.pipeline(source)} if has_catalogue else {},
    }


def _by_pipeline(sources: Sequence[FactorySource]) -> dict[str, Sequence[FactorySource]]:
    """A type's sources beyond one Switch go to a second pipeline, and so on."""
    pages: dict[str, Sequence[FactorySource]] = {}
    for source_type, group in groupby(sources, lambda source: source.type):
        of_type = list(group)
        for number, first in enumerate(range(0, len(of_type), _SWITCH_CASES), 1):
            name = f"Dynamic Pipeline YRES - {source_type}" + (f" {number}" if number > 1 else "")
            pages[name] = of_type[first : first + _SWITCH_CASES]
    return pages


def _load_pipelines(name: str, page: Sequence[FactorySource]) -> dict[str, Json]:
    if page[0].form.questions is None:
        return {name: loads.type_pipeline(page, None)}
    return {
        **{ranges.pipeline_name(source.name): ranges.pipeline(source) for source in page},
        f"{name} - Ranges": ranges.router(page),
        name: loads.type_pipeline(page, f"{name} - Ranges"),
    }


def resources(site: AzureSite, sources: Sequence[FactorySource], *, parallel_loads: int) -> Resources:
    if len(sources) > MAX_SOURCES:
        raise Invalid(
            f"An environment on Azure holds {MAX_SOURCES} sources at most. Remove one, or use another environment."
        )
    sources = sorted(sources, key=lambda source: (source.type, source.name.lower()))
    made = {"linkedServices": links.own_linked_services(site), "datasets": links.own_datasets(), "pipelines": {}}
    for source in sources:
        for kind, bodies in source_resources(site, source).items():
            made[kind] |= bodies
    pages = _by_pipeline(sources)
    for name, page in pages.items():
        made["pipelines"] |= _load_pipelines(name, page)
    made["pipelines"] |= {
        loads.SWITCH: loads.router(pages),
        loads.HUB: loads.hub(),
        workflows.SCALE_UP: workflows.scale_up(),
        DYNAMIC_WORKFLOW: workflows.workflow(
            "Loads the tables that match. A parameter that is left empty matches all.",
            ("Source", "Schema", "Table", "Tag"),
            parallel_loads,
        ),
        DIRECT_WORKFLOW: workflows.workflow("Loads one table, by its name in the warehouse.", ("Target",), 1),
    }
    return made
