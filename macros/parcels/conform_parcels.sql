{# A county's rows, all of them, in the one schema and CRS. Its block in manifest.yml says how. #}
{% macro conform_parcels(county) %}
{%- set block = county_block(county) %}
{%- do refuse_unknown(county, 'fields', block.fields, parcel_fields()) %}
{%- do refuse_unknown(county, 'meanings', block.get('meanings', {}), (parcel_fields() | list + comparable_fields() | list) | unique | list) %}
{%- set extract = var('sources').wa_counties[county].extract or {} %}
with mapped as (
    select
        {%- for name, field in parcel_fields().items() %}
        {%- set expression = block.fields.get(name, field.get('default')) %}
        {%- set expression = 'null' if expression is none else expression %}
        {% if field.type == 'text' %}{{ clean_text(expression) }}
        {%- elif field.type == 'boolean' %}coalesce(({{ expression }})::boolean, false)
        {%- else %}({{ expression }})::{{ field.type }}
        {%- endif %} as {{ name }},
        {%- endfor %}
        {#- A row's text tells a null from an empty part, and no value can pass for a separator. #}
        {% if block.record_key %}row({% for part in block.record_key %}{{ clean_text(part) }}{{ ', ' if not loop.last }}{% endfor %})::text
        {%- else %}''::text{% endif %} as record_key_rest,
        geom
    from {{ source('wa_counties', county) }}
    {%- if extract.get('key') %}
    where _valid_to is null
    {%- endif %}
)

select
    '{{ block.fips }}'::text as county_fips,
    '{{ block.fips }}-' || parcel_id as parcel_uid,
    '{{ block.fips }}-' || parcel_id || record_key_rest as record_key_uid,
    {%- for name in parcel_fields() %}
    {{ name }},
    {%- endfor %}
    st_srid(geom) as source_srid,
    st_transform(st_force2d(geom), {{ var('parcel_srid') }}) as geom
from mapped
{% endmacro %}
