from django.urls import path
from pydantic import Field

from controlplane.api.operations import operation
from controlplane.api.reading import Paging
from controlplane.api.views import EnvironmentView
from controlplane.structure import services
from dataplane.definitions import Name, Strict, TypeMappings
from dataplane.records import Difference, Page, Remapping, StructureChange, Table, TypeMappingsInUse


class Decision(Strict):
    column: Name
    renamed_to: Name | None = Field(default=None, description="Left out: retire it, or accept its new type.")


class NewTypeMappings(TypeMappings):
    dry_run: bool = False


class DifferencesView(EnvironmentView):
    @operation()
    def get(self, query: Paging) -> Page[Difference]:
        """List the changes at sources that wait for a decision"""
        return query.of(services.list_differences(self.access))


class ChangesView(EnvironmentView):
    @operation()
    def get(self, query: Paging) -> Page[StructureChange]:
        """List what Yres did to tables' columns, newest first"""
        return services.list_changes(self.access, query.cursor, query.limit)


class AcceptView(EnvironmentView):
    @operation(unsupported=("change",))
    def post(self, target: str, body: Decision) -> Table:
        """Accept a change at the source, or map a rename"""
        return services.accept(self.access, target, body.column, body.renamed_to)


class TypeMappingsView(EnvironmentView):
    @operation()
    def get(self, source: str) -> TypeMappingsInUse:
        """Read a source's type mappings, and the types that it has"""
        return services.type_mappings(self.access, source)

    @operation(unsupported=("change",))
    def put(self, source: str, body: NewTypeMappings) -> Remapping:
        """Replace a source's type mappings, and widen its tables to match"""
        return services.map_types(self.access, source, body.type_mappings, body.dry_run)


routes = [
    path("differences/", DifferencesView.as_view(), name="differences"),
    path("structure-changes/", ChangesView.as_view(), name="structure-changes"),
    path("tables/<str:target>/accept/", AcceptView.as_view(), name="accept"),
    path("sources/<str:source>/type-mappings/", TypeMappingsView.as_view(), name="type-mappings"),
]
