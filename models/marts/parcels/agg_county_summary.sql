-- One row per county, with its headline figures. The bounds are those of its findings, in EPSG:4326.
with scorecard as (select * from {{ ref('agg_quality_scorecard') }}),

findings as (select * from {{ ref('parcel_findings') }}),

loads as (select * from {{ ref('stg_parcel_loads') }}),

file_dates as (select * from {{ ref('stg_wa_state__file_dates') }}),

counties (table_name, county_fips, value_basis) as (
    values
    {%- for county in parcel_counties() %}
        {%- set block = county_block(county) %}
        ('{{ county }}', '{{ block.fips }}', {{ sql_text(block.get('meanings', {}).get('value_land')) }}){{ ',' if not loop.last }}
    {%- endfor %}
),

totals as (
    select
        county_fips,
        county_name,
        max(checked) filter (where check_name = 'quarantined') as source_rows,
        max(checked) filter (where check_name = 'land_use_unmapped') as published_records,
        max(flagged) filter (where check_name = 'quarantined') as quarantined_rows,
        max(flagged) filter (where check_name = 'geometry_repaired') as repaired_rows,
        max(checked) filter (where check_name = 'value_drift') as parcels_in_both,
        {%- set statuses = ['both_match', 'both_differ', 'ours_only', 'theirs_only', 'theirs_unidentified', 'value_drift'] %}
        {%- for name in statuses %}
        max(flagged) filter (where check_name = '{{ name }}') as {{ name }},
        {%- endfor %}
        max(rate) filter (where check_name = 'both_match') as agreement_rate,
        max(flagged) filter (where check_name = 'encroachment') as encroachments
    from scorecard
    group by county_fips, county_name
),

state_dates as (select county_fips, max(file_date) as file_date from file_dates group by county_fips),

bounds as (select county_fips, st_extent(geom) as box from findings group by county_fips)

select
    counties.county_fips,
    totals.county_name,
    totals.source_rows,
    totals.published_records,
    totals.quarantined_rows,
    totals.repaired_rows,
    totals.parcels_in_both,
    {%- for name in statuses %}
    totals.{{ name }},
    {%- endfor %}
    totals.agreement_rate,
    totals.encroachments,
    loads.published_on as county_published_on,
    state_dates.file_date as state_file_date,
    -- Both dates are the publishers' own, so the gap does not grow while nothing is published.
    loads.published_on - state_dates.file_date as stale_days,
    counties.value_basis,
    loads.is_sample or exists (select from loads where source_name = 'wa_state' and is_sample) as is_sample,
    st_xmin(bounds.box) as west,
    st_ymin(bounds.box) as south,
    st_xmax(bounds.box) as east,
    st_ymax(bounds.box) as north
from counties
inner join totals on totals.county_fips = counties.county_fips
left join loads on loads.source_name = 'wa_counties' and loads.table_name = counties.table_name
left join state_dates on state_dates.county_fips = counties.county_fips
left join bounds on bounds.county_fips = counties.county_fips
order by counties.county_fips
