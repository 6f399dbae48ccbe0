"""A `$metadata` document as table shapes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from dataplane.connectors.odata.types import V2, data_type
from dataplane.datatypes import DataType, Kind
from dataplane.errors import SourceError
from dataplane.shapes import Hints, Relation, SourceColumn, TableShape

SCHEMA = "odata"
MAX_NESTING, MAX_PROPERTIES = 8, 5000
_IDENTIFIER = re.compile(r"\w+")
_LONGEST_LINEAGE = 50


@dataclass(frozen=True)
class Service:
    is_v2: bool  # Or 1 or 3, which answer in the same way when asked to.
    shapes: dict[str, TableShape]


def _malformed(problem: str, detail: str = "") -> SourceError:
    return SourceError(
        f"The service's $metadata {problem}. Check that the address is the root of an OData service.", detail=detail
    )


def parse(document: bytes) -> Service:
    try:
        root = fromstring(document, forbid_dtd=True)
    except DefusedXmlException:
        raise _malformed("has a DOCTYPE, as a web page does and no OData document may") from None
    except (ParseError, ValueError, LookupError) as error:
        raise _malformed("is not XML", str(error)) from None
    if root.tag.rpartition("}")[2] != "Edmx":
        raise _malformed("is not an EDMX document")
    model = _Model(root)
    return Service(model.is_v2, {shape.table: shape for shape in model.shapes() if shape.columns})


def _name(element: Element) -> str:
    """Names go into addresses, so anything but an identifier is refused."""
    if not _IDENTIFIER.fullmatch(name := element.get("Name", "")):
        raise _malformed("has a name that OData does not allow", name[:200])
    return name


def _references(parent: Element, path: str) -> tuple[str, ...]:
    return tuple(reference.get("Name", "") for reference in parent.iterfind(f"{path}/{{*}}PropertyRef"))


class _Model:
    def __init__(self, root: Element) -> None:
        self.is_v2 = not root.get("Version", "").startswith("4")
        self._root = root
        self._named = {
            f"{schema.get(prefix)}.{element.get('Name')}": element
            for schema in root.iterfind("{*}DataServices/{*}Schema")
            for prefix in ("Namespace", "Alias")
            for element in schema
            if schema.get(prefix) and not element.tag.endswith(("Action", "Function"))
        }

    def shapes(self) -> Iterator[TableShape]:
        for container in self._root.iterfind("{*}DataServices/{*}Schema/{*}EntityContainer"):
            associated = self._associated(container)
            for entity_set in container.iterfind("{*}EntitySet"):
                name, lineage = _name(entity_set), self._lineage(entity_set.get("EntityType", ""))
                columns = tuple(islice(self._columns(lineage, ()), MAX_PROPERTIES + 1))
                if len(columns) > MAX_PROPERTIES:
                    raise _malformed(f"gives an entity set more than {MAX_PROPERTIES:,} properties", name)
                key = next((key for type_ in lineage if (key := _references(type_, "{*}Key"))), ())
                key = key if set(key) <= {column.name for column in columns} else ()
                relations = (*associated.get(name, ()), *self._bound(entity_set, lineage))
                yield TableShape(SCHEMA, name, columns, key, hints=Hints(relations=relations))

    def _lineage(self, name: str) -> list[Element]:
        """A type after its base types."""
        lineage: list[Element] = []
        while (type_ := self._named.get(name)) is not None:
            if len(lineage) == _LONGEST_LINEAGE:
                raise _malformed("has a type that derives from itself", name)
            lineage.insert(0, type_)
            name = type_.get("BaseType", "")
        return lineage

    def _columns(self, lineage: list[Element], within: tuple[Element, ...]) -> Iterator[SourceColumn]:
        """A complex property gives a column for each of its parts, or JSON where it would never end."""
        for field in (field for type_ in lineage for field in type_.iterfind("{*}Property")):
            name, native, nullable = _name(field), field.get("Type", ""), field.get("Nullable") != "false"
            declared, facets = self._named.get(native), field.attrib
            if declared is not None and declared.tag.endswith("TypeDefinition"):
                native, facets = declared.get("UnderlyingType", ""), declared.attrib | facets
            if declared is None or not declared.tag.endswith("ComplexType"):
                if native != "Edm.Stream":
                    yield SourceColumn(name, data_type(native, facets), native + V2 * self.is_v2, nullable)
                continue
            may_open = declared not in within and len(within) < MAX_NESTING
            parts = self._columns(self._lineage(native), (*within, declared)) if may_open else iter(())
            part = None
            for part in parts:
                yield replace(part, name=f"{name}/{part.name}", nullable=nullable or part.nullable)
            if part is None:
                yield SourceColumn(name, DataType(kind=Kind.JSON), native, nullable)

    def _bound(self, entity_set: Element, lineage: list[Element]) -> Iterator[Relation]:
        """Version 4's relations."""
        targets = {b.get("Path"): b.get("Target", "") for b in entity_set.iterfind("{*}NavigationPropertyBinding")}
        for link in (link for type_ in lineage for link in type_.iterfind("{*}NavigationProperty")):
            pairs = link.findall("{*}ReferentialConstraint")
            if pairs and (target := targets.get(link.get("Name"))):
                own, other = (tuple(p.get(side, "") for p in pairs) for side in ("Property", "ReferencedProperty"))
                yield Relation(own, SCHEMA, target.rpartition("/")[2], other)

    def _associated(self, container: Element) -> dict[str, list[Relation]]:
        """Version 2's relations, by the entity set that refers."""
        relations: dict[str, list[Relation]] = {}
        for pair in container.iterfind("{*}AssociationSet"):
            association = self._named.get(pair.get("Association", ""), Element(""))
            sets = {end.get("Role"): end.get("EntitySet", "") for end in pair.iterfind("{*}End")}
            ends = [association.find(f"{{*}}ReferentialConstraint/{{*}}{side}") for side in ("Dependent", "Principal")]
            known = [(sets.get(end.get("Role"), ""), _references(end, ".")) for end in ends if end is not None]
            if len(known) == 2:
                (table, own), (target, other) = known
                relations.setdefault(table, []).append(Relation(own, SCHEMA, target, other))
        return relations
