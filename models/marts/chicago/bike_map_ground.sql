{{ config(materialized='view') }}

-- One row per shape that the bike map draws in place of a basemap, in EPSG:4326.
select 'land' as kind, geom::geometry as geom from {{ ref('stg_chicago__community_areas') }}
union all
select 'park', geom from {{ ref('chicago_parks') }}
union all
select case when highway ~ '^(trunk|primary|secondary)' then 'arterial' else 'street' end, geom
from {{ ref('int_rideable_ways') }}
