-- One row per crash whose first collision was with a cyclist. Points are in EPSG:4326, and null if not located.
with crashes as (select * from {{ ref('stg_chicago__traffic_crashes') }})

select
    crash_record_id,
    crash_date as crashed_at,
    coalesce(dooring_i = 'Y', false) as is_dooring,
    coalesce(injuries_total, 0)::integer as injuries,
    coalesce(injuries_fatal + injuries_incapacitating > 0, false) as is_severe,
    geom
from crashes
where first_crash_type = 'PEDALCYCLIST'
