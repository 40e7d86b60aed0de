{% set side_m = 250 %}

-- One row per square of {{ side_m }} m that had a bike crash. Squares are in EPSG:4326.
with crashes as (
    select *, {{ in_metres('geom') }} as geom_m from {{ ref('bike_crashes') }} where geom is not null
),

cells as (
    select
        floor(st_x(geom_m) / {{ side_m }})::integer * {{ side_m }} as x,
        floor(st_y(geom_m) / {{ side_m }})::integer * {{ side_m }} as y,
        count(*)::integer as crashes,
        (count(*) filter (where is_severe))::integer as severe_crashes,
        sum(severity_weight)::integer as severity_score
    from crashes
    group by x, y
)

select
    x || '_' || y as cell_id,
    crashes,
    severe_crashes,
    severity_score,
    (rank() over (order by severity_score desc))::integer as rank,
    st_transform(st_makeenvelope(x, y, x + {{ side_m }}, y + {{ side_m }}, {{ var('chicago_srid') }}), 4326) as geom
from cells
