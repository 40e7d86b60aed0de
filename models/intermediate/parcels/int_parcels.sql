-- One row per published record of a county, with the state's land use code where one can be derived.
-- The code is joined here so that a new state layer leaves the records and their overlaps as they are.
{%- set meanings = county_block(item).get('meanings', {}) %}
with records as (select * from {{ ref('int_parcel_records__' ~ item) }}),

crosswalk as (select * from {{ ref('int_land_use_crosswalk') }})

select
    records.county_fips,
    records.parcel_uid,
    records.record_key_uid,
    {%- for name in parcel_fields() %}
    records.{{ name }},
    {%- endfor %}
    records.situs_zip5,
    records.situs_zip4,
    crosswalk.land_use,
    case when crosswalk.land_use is null then 'unmapped' else 'derived' end as land_use_method,
    {{ sql_text(meanings.get('value_land')) }} as value_basis,
    records.source_srid,
    records.source_record_count,
    records.repaired_row_count > 0 as is_repaired,
    {%- for name in flag_rules() %}
    records.{{ name }},
    {%- endfor %}
    records.area_sqft,
    records.geom
from records
left join crosswalk
    on crosswalk.county_fips = records.county_fips and crosswalk.county_land_use = records.county_land_use
where records.rejection_reason is null
