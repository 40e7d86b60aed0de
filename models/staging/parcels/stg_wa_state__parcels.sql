-- One row per row of the state's layer, whose ids can be null or repeated. Shapes are unrepaired.
with parcels as (select * from {{ source('wa_state', 'parcels') }}),

renamed as (
    select
        objectid as source_row_id,
        {{ clean_text('fips_nr') }} as stated_fips,
        {{ clean_text('county_nm') }} as stated_county,
        {{ clean_text('parcel_id_nr') }} as parcel_uid,
        {{ clean_text('situs_address') }} as situs_address,
        {{ clean_text('sub_address') }} as sub_address,
        {{ clean_text('situs_city_nm') }} as situs_city,
        {{ clean_text('situs_zip_nr') }} as situs_zip,
        landuse_cd::integer as land_use,
        {{ clean_text('orig_landuse_cd') }} as prefixed_land_use,
        value_land::bigint as value_land,
        value_bldg::bigint as value_building,
        geom
    from parcels
)

select
    source_row_id,
    -- One county has no FIPS_NR. COUNTY_NM holds the code without its zeros, and the id begins with it.
    coalesce(
        stated_fips,
        case when stated_county ~ '^[0-9]{1,3}$' then lpad(stated_county, 3, '0') end,
        left(parcel_uid, 3)
    ) as county_fips,
    stated_fips is null as lacks_fips,
    parcel_uid,
    situs_address,
    sub_address,
    situs_city,
    {{ zip5('situs_zip') }} as situs_zip5,
    {{ zip4('situs_zip') }} as situs_zip4,
    land_use,
    -- The county's own code follows its number, as in 53-9100.
    substr(prefixed_land_use, strpos(prefixed_land_use, '-') + 1) as county_land_use,
    value_land,
    value_building,
    st_transform(st_force2d(geom), {{ var('parcel_srid') }}) as geom
from renamed
