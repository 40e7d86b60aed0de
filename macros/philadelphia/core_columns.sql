{# An OPA or BRT number as nine digits. A spreadsheet or a numeric field drops the leading zeros. #}
{% macro property_id(column) -%}
case when trim({{ column }}::text) ~ '^[0-9]{1,8}$' then lpad(trim({{ column }}::text), 9, '0') else nullif(trim({{ column }}::text), '') end
{%- endmacro %}

{% macro number_or_null(text) -%}
case when {{ text }} ~ '^-?[0-9]+[.]?[0-9]*([eE][+]?[0-9]{1,2})?$' then {{ text }}::numeric end
{%- endmacro %}

{# The date at the start of a text, or null if the calendar has no such day. #}
{% macro date_or_null(text) -%}
case when {{ text }} ~ '^[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])' then
        case when substr({{ text }}, 9, 2)::integer <= extract(day from (left({{ text }}, 8) || '01')::date + interval '1 month' - interval '1 day')
        then left({{ text }}, 10)::date end
    end
{%- endmacro %}

{# Every column of a raw CSV table, whichever the city publishes, without its padding and with these types. #}
{% macro core_columns(relation, numbers=[], dates=[]) -%}
    {%- for column in adapter.get_columns_in_relation(relation) if column.name not in ['geom', '_loaded_at'] %}
        {%- set text = 'trim(' ~ adapter.quote(column.name) ~ ')' %}
    {% if column.name in numbers %}{{ number_or_null(text) }}
    {%- elif column.name in dates %}{{ date_or_null(text) }}
    {%- else %}nullif({{ text }}, ''){% endif %} as {{ adapter.quote(column.name) }},
    {%- endfor %}
    _loaded_at
{%- endmacro %}
