-- One row per community area, with its racks, bike crashes and thefts. All inputs are in EPSG:4326.
with points as (
    select 'racks' as kind, racks as amount, geom from {{ ref('int_city_rack_sites') }}
    union all
    select 'bike_crashes', 1, geom from {{ ref('bike_crashes') }}
    union all
    select 'severe_bike_crashes', 1, geom from {{ ref('bike_crashes') }} where is_severe
    union all
    select 'thefts', 1, geom from {{ ref('bike_thefts') }}
),

totals as (
    {{ count_by_area(
        'points', ref('stg_chicago__community_areas'), 'area_numbe',
        ['racks', 'bike_crashes', 'severe_bike_crashes', 'thefts']
    ) }}
)

select
    areas.area_numbe::integer as area_number,
    initcap(areas.community) as area_name,
    totals.racks,
    totals.bike_crashes,
    totals.severe_bike_crashes,
    totals.thefts,
    areas.geom
from {{ ref('stg_chicago__community_areas') }} as areas
inner join totals using (area_numbe)
