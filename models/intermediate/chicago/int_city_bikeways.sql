-- One row per bikeway that the city has built. `geom` is in EPSG:4326, and `geom_m` in the city's metres.
with routes as (select *, upper(displayrou) as kind from {{ ref('stg_chicago__bike_routes') }}),

rated as (
    select
        initcap(street) as name,
        case
            when kind ~ 'PROPOSED|RECOMMENDED' then null
            when kind ~ 'TRAIL|PATH' then 'trail'
            when kind ~ 'PROTECTED|CYCLE TRACK' then 'protected'
            when kind ~ 'BUFFERED' then 'buffered'
            when kind ~ 'GREENWAY' then 'greenway'
            when kind ~ 'SHARED' then 'shared'
            when kind ~ 'LANE' then 'painted'
        end as quality,
        st_transform(geom, 4326) as geom
    from routes
)

select
    name,
    quality,
    geom,
    {{ in_metres('geom') }} as geom_m
from rated
where quality is not null and geom is not null
