-- One row per square of about 250 m, with its properties' medians, for zooms at which a parcel is too small to see.
{%- set wide, high = 0.003, 0.0023 %}
with located as (
    select *, st_centroid(geog::geometry) as centre from {{ ref('property_tile_info') }} where geog is not null
),

squares as (
    select
        floor(st_x(centre) / {{ wide }}) as x,
        floor(st_y(centre) / {{ high }}) as y,
        {%- for name in ['current_assessed_value', 'tax_year_assessed_value', 'change'] %}
        percentile_disc(0.5) within group (order by {{ name }}) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from located
    where current_assessed_value is not null
    group by x, y
)

select
    current_assessed_value,
    tax_year_assessed_value,
    change,
    st_makeenvelope(x * {{ wide }}, y * {{ high }}, (x + 1) * {{ wide }}, (y + 1) * {{ high }}, 4326) as geom
from squares
