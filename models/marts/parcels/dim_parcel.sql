-- One row per published record, which is a parcel or one unit of it. geom is in the parcels' SRID.
with parcels as ({{ all_counties('int_parcels') }}),

counties as (select * from {{ ref('wa_county_names') }})

select
    parcels.record_key_uid,
    parcels.parcel_uid,
    parcels.county_fips,
    counties.county_name,
    {%- for name in parcel_fields() %}
    parcels.{{ name }},
    {%- endfor %}
    parcels.situs_zip5,
    parcels.situs_zip4,
    parcels.land_use,
    parcels.land_use_method,
    parcels.value_basis,
    parcels.source_srid,
    parcels.source_record_count,
    parcels.is_repaired,
    {%- for name in flag_rules() %}
    parcels.{{ name }},
    {%- endfor %}
    parcels.area_sqft,
    parcels.geom
from parcels
left join counties on counties.county_fips = parcels.county_fips
