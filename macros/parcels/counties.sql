{# The `meta` of a county's block in manifest.yml. A slip there would quietly leave a field null, so it is checked. #}
{% macro county_block(county) %}
    {% set tables = var('sources').wa_counties %}
    {% if county not in tables %}
        {% do exceptions.raise_compiler_error("The source wa_counties has no table '" ~ county ~ "'.") %}
    {% endif %}
    {% set block = tables[county].meta %}
    {% do refuse_unknown(county, 'meta', block, ['fips', 'srid', 'record_key', 'fields', 'meanings', 'incomparable']) %}
    {% if block.fips is not string or not modules.re.fullmatch('[0-9]{3}', block.fips) %}
        {% do exceptions.raise_compiler_error(county ~ ': meta.fips must be three digits in quotes, such as "033".') %}
    {% endif %}
    {% if block.srid is not integer or 'parcel_id' not in block.get('fields', {}) %}
        {% do exceptions.raise_compiler_error(county ~ ': meta needs srid, and fields with a parcel_id.') %}
    {% endif %}
    {% for key in ['record_key', 'incomparable'] if block.get(key) is string %}
        {% do exceptions.raise_compiler_error(county ~ ': meta.' ~ key ~ ' must be a list, such as [' ~ block[key] ~ '].') %}
    {% endfor %}
    {% for other, table in tables.items() if other != county and table.meta.fips == block.fips %}
        {% do exceptions.raise_compiler_error(county ~ ' and ' ~ other ~ ' have the same meta.fips, "' ~ block.fips ~ '".') %}
    {% endfor %}
    {{ return(block) }}
{% endmacro %}

{% macro refuse_unknown(county, key, names, known) %}
    {% for name in names if name not in known %}
        {% do exceptions.raise_compiler_error(
            county ~ ": '" ~ name ~ "' is unknown in " ~ key ~ '. Use ' ~ known | join(', ') ~ '.'
        ) %}
    {% endfor %}
{% endmacro %}

{% macro parcel_counties() %}
    {{ return(var('sources').wa_counties.keys() | list) }}
{% endmacro %}

{# The rows of a model that is built for each county. #}
{% macro all_counties(model_name) %}
    {%- for county in parcel_counties() %}
    select * from {{ ref(model_name ~ '__' ~ county) }}{{ ' union all' if not loop.last }}
    {%- endfor %}
{% endmacro %}
