{% macro clean_text(expression) -%}
    nullif(trim(({{ expression }})::text), '')
{%- endmacro %}

{% macro sql_text(text) -%}
    {{ 'null::text' if text is none else "'" ~ (text | string | replace("'", "''")) ~ "'::text" }}
{%- endmacro %}

{# Publishers have ZIP codes such as 982037-870 and 99003--. Only a well-formed one gives its last four digits. #}
{% macro zip5(column) -%}
    case when {{ column }} ~ '^[0-9]{5}' then left({{ column }}, 5) end
{%- endmacro %}

{% macro zip4(column) -%}
    case when length({{ column }}) = 10 and {{ column }} ~ '^[0-9]{5}-[0-9]{4}$' then right({{ column }}, 4) end
{%- endmacro %}

{# The areas of a shape, without the lines and points that a repair or an intersection may leave. #}
{% macro polygons_of(geometry) -%}
    st_multi(st_collectionextract({{ geometry }}, 3))
{%- endmacro %}

{% macro parcel_geometry(geometry) -%}
    ({{ geometry }})::geometry(MultiPolygon, {{ var('parcel_srid') }})
{%- endmacro %}

{% macro rejection_label(column) -%}
    case {{ column }}
        {%- for name, rule in rejection_rules().items() %}
        when '{{ name }}' then {{ sql_text(rule.label) }}
        {%- endfor %}
    end
{%- endmacro %}
