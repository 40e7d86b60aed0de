-- One row per stretch of a rideable way between two junctions. `geom` is in EPSG:4326, and `geom_m` in the city's metres.
with ways as (select * from {{ ref('int_rideable_ways') }}),

bikeways as (select * from {{ ref('int_city_bikeways') }}),

-- Ways meet only at a shared node, so a bridge does not join the street below it.
vertices as (
    select
        ways.osm_id,
        vertex.node_id,
        vertex.position::integer,
        vertex.position in (1, cardinality(ways.node_ids)) or count(*) over (partition by vertex.node_id) > 1 as is_cut
    from ways
    cross join unnest(ways.node_ids) with ordinality as vertex (node_id, position)
),

stretches as (
    select
        osm_id,
        node_id as source,
        lead(node_id) over along as target,
        position as first_position,
        lead(position) over along as last_position
    from vertices
    where is_cut
    window along as (partition by osm_id order by position)
),

lines as materialized (
    select
        stretches.*,
        ways.name,
        ways.highway,
        ways.flow,
        ways.quality,
        st_makeline(array(
            select st_pointn(ways.geom, position)
            from generate_series(stretches.first_position, stretches.last_position) as position
        )) as geom
    from stretches
    inner join ways using (osm_id)
    where stretches.target is not null
),

projected as materialized (select *, {{ in_metres('geom') }} as geom_m from lines)

select
    (row_number() over (order by osm_id, first_position))::integer as edge_id,
    osm_id,
    source,
    target,
    name,
    highway,
    flow,
    quality as osm_quality,
    -- The city's bikeway that runs along all of it. A trail beside a street does not protect the street, and
    -- the street's paint does not spoil the trail. OpenStreetMap often draws a protected lane as a trail, though.
    (
        select bikeways.quality
        from bikeways
        where
            st_dwithin(bikeways.geom_m, st_lineinterpolatepoint(projected.geom_m, 0.5), 15)
            and st_dwithin(bikeways.geom_m, st_startpoint(projected.geom_m), 15)
            and st_dwithin(bikeways.geom_m, st_endpoint(projected.geom_m), 15)
            and case
                when projected.quality = 'trail' then bikeways.quality in ('trail', 'protected')
                else bikeways.quality <> 'trail'
            end
        order by st_distance(bikeways.geom_m, st_lineinterpolatepoint(projected.geom_m, 0.5)), bikeways.quality
        limit 1
    ) as city_quality,
    geom::geometry(LineString, 4326) as geom,
    geom_m
from projected
