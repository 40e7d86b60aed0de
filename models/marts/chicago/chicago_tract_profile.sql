-- One row per census tract in the city. Points are counted in EPSG:4269, on the tracts' index; shapes are in EPSG:4326.
with permits as (
    select concat_ws(' ', street_number, street_direction, street_name) as line, {{ metro_point() }} as own_point
    from {{ ref('stg_chicago__building_permits') }}
),

events as (
    select 'bike_crashes' as kind, geom from {{ ref('bike_crashes') }}
    union all
    select 'bike_thefts', geom from {{ ref('bike_thefts') }}
    union all
    select 'bike_parking_places', geom from {{ ref('bike_parking') }}
    union all
    select 'building_permits', coalesce(permits.own_point, cache.geom)
    from permits
    {{ join_address_cache('permits.line', 'permits.own_point') }}
),

points as (select kind, 1 as amount, st_transform(geom, 4269) as geom from events),

totals as (
    {{ count_by_area(
        'points', ref('stg_tiger__cook_tracts'), 'geoid',
        ['bike_crashes', 'bike_thefts', 'bike_parking_places', 'building_permits']
    ) }}
),

tracts as (select geoid, namelsad, aland, st_transform(geom, 4326) as geom from {{ ref('stg_tiger__cook_tracts') }}),

acs as (select distinct on (geoid) * from {{ ref('stg_acs__cook_tracts') }} order by geoid asc, vintage desc)

select
    tracts.geoid,
    tracts.namelsad as name,
    acs.vintage as acs_vintage,
    acs.total_pop::integer as population,
    round(acs.total_pop / nullif(tracts.aland / 1e6, 0))::integer as people_per_sqkm,
    acs.median_household_income::integer,
    round(acs.means_transportation_to_work_bicycle / nullif(acs.means_transportation_to_work_total, 0), 4) as bike_commute_share,
    round(
        acs.household_size_by_vehicles_available_no_vehicle_available
        / nullif(acs.household_size_by_vehicles_available_total, 0), 4
    ) as no_vehicle_share,
    totals.bike_crashes,
    totals.bike_thefts,
    totals.bike_parking_places,
    totals.building_permits,
    tracts.geom
from tracts
inner join totals using (geoid)
left join acs using (geoid)
-- The city's sources stop at its limits, so a suburb's zeros would mean nothing.
where exists (
    select from {{ ref('stg_chicago__community_areas') }} as areas
    where st_intersects(areas.geom, st_pointonsurface(tracts.geom))
)
