{{ config(spatial_index=false) }}

-- One row per OpenStreetMap way in the city on which one may ride, with its directions. Lines are in EPSG:4326.
with ways as (
    select
        osm_id,
        node_ids,
        geom,
        tags,
        tags ->> 'highway' as highway,
        coalesce(tags ->> 'bicycle', '') in ('yes', 'designated', 'permissive', 'destination') as welcomes_bikes,
        array[
            tags ->> 'cycleway', tags ->> 'cycleway:both', tags ->> 'cycleway:left', tags ->> 'cycleway:right'
        ] as cycleways
    from {{ ref('stg_osm__ways') }}
    where tags ? 'highway' and geom && {{ chicago_bounds('city') }} and geometrytype(geom) = 'LINESTRING'
),

rideable as (
    select
        *,
        -- 1 along the way, -1 against it, 0 both.
        case
            when coalesce(tags ->> 'oneway:bicycle', tags ->> 'oneway') in ('yes', 'true', '1') then 1
            when coalesce(tags ->> 'oneway:bicycle', tags ->> 'oneway') in ('-1', 'reverse') then -1
            when tags ?| array['oneway:bicycle', 'oneway'] then 0
            when tags ->> 'junction' in ('roundabout', 'circular') then 1
            else 0
        end as flow,
        array[
            tags ->> 'cycleway:both:oneway', tags ->> 'cycleway:left:oneway', tags ->> 'cycleway:right:oneway'
        ] as lane_flows
    from ways
    where
        case
            when tags ->> 'bicycle' in ('no', 'private', 'dismount', 'use_sidepath') then false
            when highway in ('footway', 'pedestrian', 'bridleway', 'trunk', 'trunk_link', 'busway') then welcomes_bikes
            when highway !~ '^((primary|secondary|tertiary)(_link)?|unclassified|residential|living_street|service|track|path|cycleway)$' then false
            when coalesce(tags ->> 'vehicle', tags ->> 'access') in ('no', 'private') then welcomes_bikes
            when tags ->> 'service' in ('alley', 'driveway', 'parking_aisle', 'drive-through') then welcomes_bikes
            else true
        end
)

select
    osm_id,
    node_ids,
    tags ->> 'name' as name,
    highway,
    case
        when tags ? 'oneway:bicycle' then flow
        -- A contraflow lane.
        when cycleways && array['opposite', 'opposite_lane', 'opposite_track', 'opposite_share_busway'] then 0
        when lane_flows && array['no', case flow when 1 then '-1' else 'yes' end] then 0
        else flow
    end as flow,
    case
        when highway = 'cycleway' or (highway in ('path', 'footway', 'pedestrian') and tags ->> 'bicycle' = 'designated') then 'trail'
        when cycleways && array['track', 'opposite_track'] then 'protected'
        when cycleways && array['lane', 'opposite_lane']
            then case
                when coalesce(
                    tags ->> 'cycleway:buffer', tags ->> 'cycleway:both:buffer',
                    tags ->> 'cycleway:right:buffer', tags ->> 'cycleway:left:buffer'
                ) <> 'no' then 'buffered'
                else 'painted'
            end
        when 'yes' in (tags ->> 'bicycle_road', tags ->> 'cyclestreet') then 'greenway'
        when cycleways && array['shared_lane', 'share_busway'] then 'shared'
    end as quality,
    geom
from rideable
