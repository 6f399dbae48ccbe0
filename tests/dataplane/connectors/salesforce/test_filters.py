import pytest

from dataplane.connectors.salesforce import SalesforceConnector
from dataplane.errors import Invalid

COLUMNS = ["Name", "Amount", "CloseDate", "Area51__c"]


@pytest.mark.parametrize(
    "condition",
    [
        r"Name LIKE 'it\'s )%' AND (NOT Amount <= -1.5)",
        "Name NOT IN ('a', 'b') OR Area51__c INCLUDES ('x;y') OR Amount > USD5000",
        "CloseDate >= LAST_N_DAYS:30 AND CloseDate != 2025-01-01T00:00:00+01:00 AND CALENDAR_YEAR(CloseDate) = 2025",
    ],
)
def test_a_condition_is_kept(condition):
    assert SalesforceConnector.checked_filter(condition, COLUMNS) == condition


def test_letter_case_and_spacing_are_put_right():
    assert SalesforceConnector.checked_filter("name='a' and amount>1", COLUMNS) == "Name = 'a' AND Amount > 1"


@pytest.mark.parametrize(
    "condition",
    [
        "Amount = 1) OR (Amount != 1",
        "Amount > 1 LIMIT 5",
        "Name IN (SELECT Name FROM Lead)",
        "Owner.Name = 'a'",
        "Name = Amount",
        r"Name = 'a\'",
    ],
)
def test_anything_else_is_refused_with_an_example(condition):
    with pytest.raises(Invalid, match="as SOQL has it"):
        SalesforceConnector.checked_filter(condition, COLUMNS)
