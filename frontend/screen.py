"""What a view works with: the request, the place that it is about, and the ways to answer."""

import json
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, cast

from django.contrib.auth.decorators import login_required
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from controlplane.accounts.models import User
from controlplane.errors import http_status
from controlplane.organizations.access import Access, Caller, OrganizationAccess, open_environment, open_organization
from controlplane.organizations.models import EnvironmentName, EnvironmentStatus
from controlplane.organizations.permissions import Permission
from controlplane.organizations.services import own_environments
from dataplane.errors import NotFound, Waiting, YresError
from frontend.addresses import address
from frontend.menu import menu

Submit = Callable[[dict[str, Any]], HttpResponse]
_LAST_PLACE = "last_place"


@dataclass(frozen=True)
class Visit:
    """A request of a logged-in user, outside any organization."""

    request: HttpRequest

    @property
    def caller(self) -> Caller:
        return Caller(cast(User, self.request.user))

    @property
    def is_fragment(self) -> bool:
        return "HX-Request" in self.request.headers

    @property
    def query(self) -> QueryDict:
        return self.request.GET

    @property
    def posted(self) -> QueryDict | None:
        return self.request.POST if self.request.method == "POST" else None

    @property
    def last_place(self) -> tuple[str, str]:
        """The slug and environment of the page that was last opened."""
        slug, name = self.request.session.get(_LAST_PLACE, ("", ""))
        return slug, name

    def choice(self, name: str, choices: Container[str]) -> str:
        """A query value if it is one of `choices`, else empty."""
        value = self.query.get(name, "")
        return value if value in choices else ""

    def render(self, template: str, /, **context: object) -> HttpResponse:
        """The whole page or, for htmx, only its content."""
        shell: dict[str, object] = {"layout": "frontend/layouts/fragment.html"}
        if not self.is_fragment:
            shell = {"layout": "frontend/layouts/app.html", "menu": self._menu()}
            shell["switcher"] = own_environments(self.caller)
        return render(self.request, f"frontend/{template}.html", shell | self._place() | context)

    def form(self, form: Form, submit: Submit, template: str = "layouts/form", /, **context: object) -> HttpResponse:
        """Submit a valid form; show any other, and one that was refused, with its errors."""
        if form.is_valid():
            try:
                return submit(form.cleaned_data)
            except Waiting as waiting:
                context["waiting"] = waiting.message  # The form then sends itself again.
            except YresError as error:
                _add_refusal(form, error)
        return self.render(template, form=form, **context)

    def confirm(
        self, title: str, explanation: str, button: str, act: Callable[[], object], *, then: str
    ) -> HttpResponse:
        """Ask before a destructive act."""

        def submit(_: object) -> HttpResponse:
            act()
            return self.go(then)

        form = Form(self.posted)
        return self.form(form, submit, title=title, explanation=explanation, submit=button, destructive=True)

    def go(self, url: str, *, stay: bool = False) -> HttpResponse:
        """Leave a form for `url`. With `stay`, a dialog only closes and refreshes the page beneath it."""
        if not self.is_fragment:
            return redirect(url)
        return HttpResponse(status=204, headers={"HX-Trigger": json.dumps({"visit": "" if stay else url})})

    def problem(self, error: YresError) -> HttpResponse:
        in_page = not self.is_fragment or self.request.headers.get("HX-Target") == "content"
        status = http_status(error)
        live = in_page and status == 503 and self._can_recover()
        response = self.render("problem", error=error, status=status, in_page=in_page, live=live)
        response.status_code = status
        response["Yres-Problem"] = error.code  # Tells the page's script that this answer is fit to show.
        return response

    def _can_recover(self) -> bool:
        return False

    def _place(self) -> dict[str, object]:
        return {}

    def _menu(self) -> object:
        return menu(self.request.path, self.caller, None)


@dataclass(frozen=True)
class Screen(Visit):
    """A request within an environment. An organization's own pages keep the one that the user came from."""

    access: Access

    @property
    def organization_access(self) -> OrganizationAccess:
        """Without the permissions that hold in this environment only."""
        return open_organization(self.caller, self.access.organization.slug)

    def url(self, name: str, /, *args: object, **query: object) -> str:
        return address(self.access.environment, name, *args, **query)

    def _can_recover(self) -> bool:
        """Whether an unavailable warehouse may come back without anyone acting here."""
        return self.access.environment.status != EnvironmentStatus.FAILED

    def _place(self) -> dict[str, object]:
        access = self.access
        return {"organization": access.organization, "environment": access.environment, "may": allowed(access)}

    def _menu(self) -> object:
        return menu(self.request.path, self.caller, self.access)


def _add_refusal(form: Form, error: YresError) -> None:
    """Beside the field that it concerns or, where it comes with a server's own long text, above the form."""
    if error.field in form.fields and not form[error.field].is_hidden and not error.detail:
        form.add_error(error.field, error.message.removeprefix(f"{error.field}: "))
    else:
        form.add_error(None, f"{error.message}\n{error.detail}".strip())


def allowed(access: OrganizationAccess) -> dict[str, bool]:
    return {permission.name.lower(): access.can(permission) for permission in Permission}


def and_refresh(response: HttpResponse) -> HttpResponse:
    """Also brings the page beneath the dialog up to date."""
    response["HX-Trigger"] = "refresh"
    return response


View = Callable[..., HttpResponse]
READ = ("GET", "HEAD")
FORM = (*READ, "POST")


def outside(view: Callable[[Visit], HttpResponse]) -> View:
    """A view that belongs to no organization."""

    @wraps(view)
    def answer(request: HttpRequest) -> HttpResponse:
        try:
            return view(Visit(request))
        except YresError as error:
            return Visit(request).problem(error)

    return never_cache(login_required(answer))


def inside(
    permission: Permission | None, methods: tuple[str, ...] = READ
) -> Callable[[Callable[Concatenate[Screen, ...], HttpResponse]], View]:
    """A view of one organization. It runs only for a member who holds `permission` there."""

    def decorate(view: Callable[Concatenate[Screen, ...], HttpResponse]) -> View:
        @wraps(view)
        def answer(request: HttpRequest, org: str, env: str | None = None, **arguments: object) -> HttpResponse:
            visit = Visit(request)
            try:
                screen = _enter(visit, org, env)
            except NotFound as error:
                return visit.problem(error)
            if request.method not in methods:
                return HttpResponseNotAllowed(methods)
            try:
                if permission:
                    (screen.access if env else screen.organization_access).require(permission)
                return view(screen, **arguments)
            except Waiting as waiting:
                here = request.get_full_path()
                return screen.render("waiting", title="Asking the source", message=waiting.message, again=here)
            except YresError as error:
                return screen.problem(error)

        return never_cache(login_required(answer))

    return decorate


def _enter(visit: Visit, slug: str, name: str | None) -> Screen:
    last_slug, last_name = visit.last_place
    remembered = last_name if last_slug == slug else EnvironmentName.DEV
    try:
        access = open_environment(visit.caller, slug, name or remembered)
    except NotFound:
        if name:
            raise
        access = open_environment(visit.caller, slug, EnvironmentName.DEV)  # The remembered one was removed.
    name = access.environment.name
    if not visit.is_fragment and visit.last_place != (slug, name):
        visit.request.session[_LAST_PLACE] = (slug, name)
    return Screen(visit.request, access)
