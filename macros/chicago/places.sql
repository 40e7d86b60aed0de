{# The box of the `city` or of the `metro` area, in EPSG:4326. #}
{% macro chicago_bounds(area) -%}
    st_makeenvelope({{ var('chicago_' ~ area ~ '_bounds') | join(', ') }}, 4326)
{%- endmacro %}

{# A point in EPSG:4326, or null outside the metro area: the portal writes 0, 0 and the like for an unknown place. #}
{% macro metro_point(longitude='longitude', latitude='latitude') -%}
    {%- set west, south, east, north = var('chicago_metro_bounds') -%}
    case when {{ longitude }} between {{ west }} and {{ east }} and {{ latitude }} between {{ south }} and {{ north }}
        then st_setsrid(st_makepoint({{ longitude }}, {{ latitude }}), 4326)
    end
{%- endmacro %}

{% macro in_metres(geom) -%}
    st_transform({{ geom }}, {{ var('chicago_srid') }})
{%- endmacro %}
