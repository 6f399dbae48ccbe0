from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from controlplane.api.errors import no_such_path
from controlplane.audit import api as audit
from controlplane.azure import api as azure
from controlplane.jobs import api as jobs
from controlplane.organizations import api as organizations
from controlplane.runs import api as runs
from controlplane.sources import api as sources
from controlplane.structure import api as structure
from controlplane.tables import api as tables
from controlplane.tokens import api as tokens
from controlplane.warehouses import api as warehouses

in_environment = [
    *organizations.in_environment,
    *sources.routes,
    *structure.routes,
    *tables.routes,
    *runs.routes,
    *warehouses.routes,
    *azure.in_environment,
]
in_organization = [*organizations.in_organization, *tokens.routes, *jobs.routes, *audit.routes, *azure.in_organization]

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path(
        "docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name="api/docs.html"), name="docs"
    ),
    path("orgs/", organizations.OrganizationsView.as_view(), name="orgs"),
    path("orgs/<str:org>/", include(in_organization)),
    path("orgs/<str:org>/envs/<str:env>/", include(in_environment)),
    re_path("", no_such_path, name="no-such-path"),
]
