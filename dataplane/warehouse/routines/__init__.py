"""The framework's functions, procedures and views, each after those that it uses."""

from dataplane.warehouse.program import Routine
from dataplane.warehouse.routines import (
    config,
    extractor,
    factory,
    leases,
    loading,
    ranges,
    staging,
    status,
    tiers,
    views,
    workload,
)

READABLE_VIEWS = (views.loads_view, views.monitor_view)

ROUTINES: tuple[Routine, ...] = (
    config.get_setting,
    config.get_schema_name,
    extractor.extractor,
    extractor.extractor_view,
    status.write_load_status,
    staging.clear_landing,
    staging.truncate_stage,
    workload.prepare_workload,
    workload.claim_load,
    workload.start_load,
    *ranges.ROUTINES,
    loading.check_shrink,
    loading.finish_load,
    loading.insert_and_update,
    loading.load_dwh,
    leases.expire_load,
    *factory.ROUTINES,
    *tiers.ROUTINES,
    *READABLE_VIEWS,
)
