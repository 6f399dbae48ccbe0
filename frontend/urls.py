from django.contrib.auth.views import LogoutView
from django.urls import URLPattern, URLResolver, include, path

from frontend.views import (
    access,
    accounts,
    azure,
    exploring,
    files,
    jobs,
    monitoring,
    new_tables,
    organizations,
    recovery,
    runs,
    runtimes,
    settings,
    sources,
    structure,
    table_list,
    tables,
    wizard,
)

app_name = "frontend"

_source = [
    path("", sources.detail, name="source"),
    path("connection/", sources.connection, name="source-connection"),
    path("remove/", sources.remove, name="source-remove"),
    path("refresh/", sources.refresh, name="source-refresh"),
    path("preview/", exploring.preview, name="preview"),
    path("columns/", exploring.columns, name="source-columns"),
    path("type-mappings/", structure.type_mappings, name="type-mappings"),
    path("new-table/", tables.add, name="table-new"),
    path("new-tables/", new_tables.add_ticked, name="tables-new"),
    path("new-schema/", new_tables.add_schema, name="schema-new"),
    path("upload/", files.upload, name="upload"),
    path("files/<file>/", files.put, name="file"),
    path("files/<file>/remove/", files.remove, name="file-remove"),
]

_azure = [
    path("", azure.overview, name="azure"),
    path("resume/", azure.resume, name="azure-resume"),
    path("credential/", azure.credential, name="azure-credential"),
    path("publish/", azure.publish, name="azure-publish"),
    path("disconnect/", azure.disconnect, name="azure-disconnect"),
    path("new-runtime/", runtimes.register, name="runtime-new"),
    path("runtimes/<runtime>/share/", runtimes.share, name="runtime-share"),
    path("runtimes/<runtime>/remove/", runtimes.remove, name="runtime-remove"),
]

_environment: list[URLPattern | URLResolver] = [
    path("", monitoring.home, name="home"),
    path("jobs/<int:job>/", jobs.progress, name="job"),
    path("jobs/<int:job>/check/", sources.check, name="source-check"),
    path("monitoring/", monitoring.monitoring, name="monitoring"),
    path("loads/<int:load>/", monitoring.steps, name="load"),
    path("loads/<int:load>/rollback/", recovery.rollback, name="rollback"),
    path("loads/<int:load>/remedy/", recovery.remedy, name="remedy"),
    path("runs/", runs.overview, name="runs"),
    path("runs/new/", runs.start, name="run-new"),
    path("runs/<uuid:run>/", runs.detail, name="run"),
    path("runs/<uuid:run>/again/", runs.start, name="run-again"),
    path("runs/<uuid:run>/cancel/", runs.cancel, name="run-cancel"),
    path("tables/", table_list.overview, name="tables"),
    path("tables/edit/", table_list.edit, name="tables-edit"),
    path("tables/pause/", table_list.pause, {"paused": True}, name="tables-pause"),
    path("tables/resume/", table_list.pause, {"paused": False}, name="tables-resume"),
    path("tables/remove/", table_list.remove, name="tables-remove"),
    path("tables/<target>/settings/", tables.edit, name="table-settings"),
    path("tables/<target>/remove/", tables.remove, name="table-remove"),
    path("tables/<target>/reset/", recovery.reset, name="reset"),
    path("structure/", structure.overview, name="structure"),
    path("structure/<target>/accept/", structure.accept, name="structure-accept"),
    path("sources/", sources.overview, name="sources"),
    path("new-source/", sources.create, name="source-new"),
    path("sources/<source>/", include(_source)),
    path("access/", access.overview, name="access"),
    path("access/readers/", access.create_reader, name="reader-new"),
    path("access/readers/<reader>/remove/", access.remove_reader, name="reader-remove"),
    path("settings/", settings.overview, name="settings"),
    path("settings/<setting>/", settings.change, name="setting"),
    path("remove/", organizations.remove_environment, name="environment-remove"),
    path("azure/", include(_azure)),
]

_organization: list[URLPattern | URLResolver] = [
    path("", organizations.environments, name="organization"),
    path("new-environment/", organizations.add_environment, name="environment-new"),
    path("azure/<name>/", wizard.wizard, name="azure-setup"),
    path("provision/", organizations.provision, name="provision"),
    path("audit/", organizations.audit, name="audit"),
    path("tokens/", access.create_token, name="token-new"),
    path("tokens/<int:token>/revoke/", access.revoke_token, name="token-revoke"),
    path("envs/<env>/", include(_environment)),
]

urlpatterns = [
    path("", accounts.start, name="start"),
    path("login/", accounts.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("set-password/<uidb64>/<token>/", accounts.SetPassword.as_view(), name="set-password"),
    path("new-organization/", organizations.create, name="organization-new"),
    path("orgs/<org>/", include(_organization)),
]
