{% set metres_per_point = var('chicago_metres_per_crash_point', 5) %}

-- One row per edge of the bike network, in EPSG:4326, with costs as pgRouting takes them: -1 is a forbidden direction.
-- A fixed window keeps costs from growing as the history does.
with crashes as materialized (
    select crash_record_id, severity_weight, {{ in_metres('geom') }} as geom_m
    from {{ ref('bike_crashes') }}
    where geom is not null and crashed_at > (select max(crashed_at) from {{ ref('bike_crashes') }}) - interval '5 years'
),

-- A crash at a junction is shared among the edges that meet there.
shares as (
    select edges.edge_id, crashes.severity_weight::numeric / count(*) over (partition by crashes.crash_record_id) as points
    from crashes
    inner join {{ ref('int_bike_network_edges') }} as edges on st_dwithin(edges.geom_m, crashes.geom_m, 20)
),

scores as (select edge_id, sum(points) as crash_score from shares group by edge_id),

measured as (
    select
        edges.*,
        coalesce(city_quality, osm_quality) as quality,
        round(st_length(geom::geography)::numeric, 2) as length_m,
        coalesce(scores.crash_score, 0) as crash_score
    from {{ ref('int_bike_network_edges') }} as edges
    left join scores using (edge_id)
),

weighted as (
    select
        *,
        round(
            (length_m + {{ metres_per_point }} * crash_score)
            * case quality
                when 'trail' then 0.55
                when 'protected' then 0.6
                when 'greenway' then 0.7
                when 'buffered' then 0.75
                when 'painted' then 0.85
                when 'shared' then 0.95
                else 1
            end
            -- A road that cyclists shun has few crashes, and is not safe for that.
            * case
                when quality in ('trail', 'protected') then 1
                when highway ~ '^(trunk|primary)' then 1.4
                when highway ~ '^secondary' then 1.2
                else 1
            end,
            2
        ) as weight
    from measured
)

select
    edge_id,
    osm_id,
    source,
    target,
    name,
    highway,
    quality,
    length_m::float8,
    round(crash_score, 3)::float8 as crash_score,
    round(1000 * crash_score / nullif(length_m, 0), 1)::float8 as crash_score_per_km,
    case when flow = -1 then -1 else weight end::float8 as cost,
    case when flow = 1 then -1 else weight end::float8 as reverse_cost,
    geom
from weighted
