-- One row per parcel id that a county ("ours") or the state ("theirs") has, and one per state row without an id.
with reconciliation as ({{ all_counties('int_parcel_reconciliation') }})

select
    county_fips,
    parcel_uid,
    status,
    value_drift,
    ours_rows,
    theirs_rows,
    {%- for name in comparable_fields() %}
    {{ name }}_status,
    ours_{{ name }},
    theirs_{{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
from reconciliation
