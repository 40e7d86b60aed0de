-- One row per crash that involved someone on a bike. Points are in EPSG:4326, and null if not located.
with with_a_bike as (
    select crash_record_id from {{ ref('stg_chicago__traffic_crashes') }} where first_crash_type = 'PEDALCYCLIST'
    union
    select crash_record_id from {{ ref('stg_chicago__crash_people') }} where person_type = 'BICYCLE'
    union
    select crash_record_id from {{ ref('stg_chicago__crash_vehicles') }} where unit_type = 'BICYCLE'
),

rated as (
    select
        *,
        nullif(concat_ws(' ', street_no, street_direction, street_name), '') as line,
        {{ metro_point() }} as own_point,
        case
            when injuries_fatal > 0 then 'fatal'
            when injuries_incapacitating > 0 then 'serious'
            when injuries_total > 0 then 'minor'
            else 'none'
        end as severity
    from {{ ref('stg_chicago__traffic_crashes') }}
    where crash_record_id in (select crash_record_id from with_a_bike)
)

select
    rated.crash_record_id,
    rated.crash_date as crashed_at,
    rated.line as address,
    coalesce(rated.dooring_i = 'Y', false) as is_dooring,
    coalesce(rated.injuries_total, 0)::integer as injuries,
    rated.severity,
    rated.severity in ('fatal', 'serious') as is_severe,
    case rated.severity when 'fatal' then 10 when 'serious' then 6 when 'minor' then 3 else 1 end as severity_weight,
    case when rated.own_point is not null then 'report' when cache.geom is not null then 'address' end as location_source,
    coalesce(rated.own_point, cache.geom)::geometry(Point, 4326) as geom
from rated
{{ join_address_cache('rated.line', 'rated.own_point') }}
