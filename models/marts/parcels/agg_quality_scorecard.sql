-- One row per county and check. The checks of the state's whole layer have no county.
with county_checks as ({{ all_counties('int_parcel_checks') }}),

fields as (select * from {{ ref('agg_field_agreement') }}),

state_codes as (select * from {{ ref('int_state_codes') }}),

file_dates as (select * from {{ ref('stg_wa_state__file_dates') }}),

land_uses as (select * from {{ ref('dim_land_use') }}),

counties as (select * from {{ ref('wa_county_names') }}),

checks as (
    select county_fips, check_group, check_name, label, flagged, checked from county_checks
    union all
    select county_fips, 'field', field_name, label || ' differs', disagree, agree + disagree
    from fields
    where comparison = 'compared'
    union all
    select null, 'answer_key', 'null_fips', 'Row with no county code', sum(row_count) filter (where lacks_fips), sum(row_count)
    from state_codes
    union all
    select null, 'answer_key', 'names_among_codes', 'File date under a name, not a code', count(*) filter (where is_name), count(*)
    from file_dates
    union all
    select null, 'answer_key', 'codes_outside_domain', 'Land use code that the layer does not define', count(*) filter (where not is_in_domain), count(*)
    from land_uses
    where state_rows > 0
)

select
    checks.county_fips,
    case when checks.county_fips is null then 'Statewide' else counties.county_name end as county_name,
    checks.check_group,
    checks.check_name,
    checks.label,
    coalesce(checks.flagged, 0)::integer as flagged,
    coalesce(checks.checked, 0)::integer as checked,
    coalesce(checks.flagged, 0)::double precision / nullif(checks.checked, 0) as rate
from checks
left join counties on counties.county_fips = checks.county_fips
order by checks.county_fips, checks.check_group, checks.check_name
