import pytest

from dataplane.connectors.odata.metadata import parse
from dataplane.errors import SourceError
from dataplane.shapes import Relation
from tests.standins.odata import edmx

KEYED = '<Key><PropertyRef Name="Id"/></Key><Property Name="Id" Type="Edm.Guid" Nullable="false"/>'
V4 = f"""<EntityType Name="Base" Abstract="true">{KEYED}</EntityType>
<TypeDefinition Name="Money" UnderlyingType="Edm.Decimal" Precision="19" Scale="4"/>
<EnumType Name="Colour"><Member Name="Red"/></EnumType>
<ComplexType Name="Place"><Property Name="City" Type="Edm.String" MaxLength="40" Nullable="false"/>
  <Property Name="Within" Type="self.Place"/></ComplexType>
<EntityType Name="Order" BaseType="Shop.Model.Base">
  <Property Name="Total" Type="self.Money"/><Property Name="Rate" Type="Edm.Decimal" Precision="9" Scale="variable"/>
  <Property Name="Colour" Type="self.Colour"/><Property Name="To" Type="self.Place"/>
  <Property Name="Tags" Type="Collection(Edm.String)"/><Property Name="Scan" Type="Edm.Stream"/>
  <Property Name="BuyerId" Type="Edm.Guid"/>
  <NavigationProperty Name="Buyer" Type="self.Base">
    <ReferentialConstraint Property="BuyerId" ReferencedProperty="Id"/></NavigationProperty></EntityType>
<EntityContainer Name="Shop"><EntitySet Name="Buyers" EntityType="self.Base"/>
  <EntitySet Name="Orders" EntityType="self.Order"><NavigationPropertyBinding Path="Buyer" Target="Buyers"/></EntitySet>
</EntityContainer>"""
V2 = f"""<EntityType Name="Buyer">{KEYED}</EntityType>
<EntityType Name="Order">{KEYED}<Property Name="BuyerId" Type="Edm.Guid"/></EntityType>
<Association Name="Buys"><ReferentialConstraint><Principal Role="B"><PropertyRef Name="Id"/></Principal>
  <Dependent Role="O"><PropertyRef Name="BuyerId"/></Dependent></ReferentialConstraint></Association>
<EntityContainer Name="Shop"><EntitySet Name="Buyers" EntityType="self.Buyer"/>
  <EntitySet Name="Orders" EntityType="self.Order"/><AssociationSet Name="Buys" Association="Shop.Model.Buys">
  <End Role="B" EntitySet="Buyers"/><End Role="O" EntitySet="Orders"/></AssociationSet></EntityContainer>"""


@pytest.mark.parametrize(("version", "schema"), [(2, V2), (4, V4)], ids=["v2", "v4"])
def test_keys_and_relations_are_read(version, schema):
    shapes = parse(edmx(version, schema)).shapes
    assert {name: shape.primary_key for name, shape in shapes.items()} == {"Buyers": ("Id",), "Orders": ("Id",)}
    assert shapes["Orders"].hints.relations == (Relation(("BuyerId",), "odata", "Buyers", ("Id",)),)


def test_inherited_defined_and_complex_types_become_columns():
    columns = parse(edmx(4, V4)).shapes["Orders"].columns
    assert " ".join(f"{column.name}:{column.type}" for column in columns) == (
        "Id:uuid Total:decimal(19,4) Rate:decimal Colour:text To/City:text(40) To/Within:json Tags:json BuyerId:uuid"
    )
    assert [column.name for column in columns if not column.nullable] == ["Id"]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
        (b'{"value": []}', "not XML"),
        (b"<html/>", "not an EDMX"),
        (edmx(4, V4.replace('Name="Orders"', 'Name="../Orders"')), "name that OData does not allow"),
        (edmx(4, V4.replace('Abstract="true"', 'BaseType="self.Order"')), "derives from itself"),
    ],
    ids=range(5),
)
def test_a_bad_document_is_refused(document, cause):
    with pytest.raises(SourceError, match=cause):
        parse(document)
