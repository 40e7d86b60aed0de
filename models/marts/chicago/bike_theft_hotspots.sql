-- One row per cell of 0.01 degrees that had a theft, in EPSG:4326. Bike Index rounds its places to the cells' centres.
with thefts as (select * from {{ ref('bike_thefts') }} where geom is not null),

cells as (
    select
        round(st_x(geom)::numeric, 2) as x,
        round(st_y(geom)::numeric, 2) as y,
        count(*)::integer as reports,
        (count(*) filter (where source = 'police'))::integer as police_reports,
        (count(*) filter (where source = 'bike_index'))::integer as bike_index_reports
    from thefts
    group by x, y
)

select
    x || '_' || y as cell_id,
    reports,
    police_reports,
    bike_index_reports,
    (rank() over (order by reports desc))::integer as rank,
    st_makeenvelope(x - 0.005, y - 0.005, x + 0.005, y + 0.005, 4326) as geom
from cells
