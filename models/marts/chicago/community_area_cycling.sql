-- One row per community area, with its racks, bike crashes and thefts. All inputs are in EPSG:4326.
with areas as (select * from {{ ref('stg_chicago__community_areas') }}),

racks as (select * from {{ ref('stg_chicago__bike_racks') }}),

crashes as (select * from {{ ref('bike_crashes') }}),

thefts as (select * from {{ ref('stg_bike_index__thefts') }}),

points as (
    select 'rack' as kind, coalesce(quantity, 1) as amount, geom from racks
    union all
    select 'crash', 1, geom from crashes
    union all
    select 'severe crash', 1, geom from crashes where is_severe
    union all
    select 'theft', 1, geom from thefts where status = 'stolen'
),

numbered as (select row_number() over () as point_number, kind, amount, geom from points),

-- On a shared border, the lowest area number wins, so nothing is counted twice.
placed as (
    select distinct on (numbered.point_number)
        areas.area_numbe,
        numbered.kind,
        numbered.amount
    from numbered
    inner join areas on st_intersects(areas.geom, numbered.geom)
    order by numbered.point_number, areas.area_numbe
),

totals as (
    select
        area_numbe,
        sum(amount) filter (where kind = 'rack') as racks,
        sum(amount) filter (where kind = 'crash') as bike_crashes,
        sum(amount) filter (where kind = 'severe crash') as severe_bike_crashes,
        sum(amount) filter (where kind = 'theft') as thefts
    from placed
    group by area_numbe
)

select
    areas.area_numbe::integer as area_number,
    initcap(areas.community) as area_name,
    coalesce(totals.racks, 0)::integer as racks,
    coalesce(totals.bike_crashes, 0)::integer as bike_crashes,
    coalesce(totals.severe_bike_crashes, 0)::integer as severe_bike_crashes,
    coalesce(totals.thefts, 0)::integer as thefts,
    areas.geom
from areas
left join totals on totals.area_numbe = areas.area_numbe
