-- One row per county code that the state always turns into the same code of its own. No other code is guessed at.
with codes as (select * from {{ ref('int_state_codes') }})

select
    county_fips,
    county_land_use,
    min(land_use) as land_use
from codes
where county_land_use is not null
group by county_fips, county_land_use
having min(land_use) = max(land_use)
