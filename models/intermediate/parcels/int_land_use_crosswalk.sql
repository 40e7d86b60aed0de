-- One row per county code that the state always turns into the same code of its own. No other code is guessed at.
with state_codes as (select * from {{ ref('int_state_codes') }}),

-- Where a county has its code and text in one field, as in "111 Single Family", the state may keep both.
codes as (
    select county_fips, coalesce(substring(county_land_use from '^([0-9]+) '), county_land_use) as county_land_use, land_use
    from state_codes
)

select
    county_fips,
    county_land_use,
    min(land_use) as land_use
from codes
where county_land_use is not null
group by county_fips, county_land_use
having min(land_use) = max(land_use)
