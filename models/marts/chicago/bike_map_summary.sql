-- One row, with what the bike map says of its data, and the box of the city in EPSG:4326.
with crashes as (
    select
        count(geom)::integer as crashes,
        (count(*) - count(geom))::integer as unlocated_crashes,
        min(crashed_at)::date as first_crash_on,
        max(crashed_at)::date as last_crash_on,
        coalesce(bool_or(crash_record_id like 'sample-%'), false) as is_sample
    from {{ ref('bike_crashes') }}
),

thefts as (
    select count(geom)::integer as thefts, (count(*) - count(geom))::integer as unlocated_thefts
    from {{ ref('bike_thefts') }}
),

city as (select st_extent(geom) as box from {{ ref('stg_chicago__community_areas') }})

select
    crashes.*,
    thefts.*,
    (select coalesce(max(severity_score), 0) from {{ ref('bike_crash_hotspots') }}) as top_crash_score,
    (select coalesce(max(reports), 0) from {{ ref('bike_theft_hotspots') }}) as top_theft_reports,
    (select count(*) from {{ ref('bike_parking') }})::integer as parking_places,
    (select count(*) from {{ ref('cycling_points_of_interest') }})::integer as stops,
    (select coalesce(sum(length_m), 0) from {{ ref('cycling_infrastructure') }})::integer as bikeway_m,
    array[st_xmin(city.box), st_ymin(city.box), st_xmax(city.box), st_ymax(city.box)] as bounds
from crashes, thefts, city
