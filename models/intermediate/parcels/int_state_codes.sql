-- One row per county and pair of land use codes in the state's whole layer, so that the layer is read once for all.
with parcels as (select * from {{ ref('stg_wa_state__parcels') }})

select
    county_fips,
    lacks_fips,
    county_land_use,
    land_use,
    count(*) as row_count
from parcels
group by county_fips, lacks_fips, county_land_use, land_use
