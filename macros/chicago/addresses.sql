{# A street in capitals, without punctuation or a unit, abbreviated as TIGER does: `N STATE ST`. #}
{% macro standard_street(street) -%}
    {%- set abbreviations = {
        'AVENUE': 'AVE', 'AV': 'AVE', 'BOULEVARD': 'BLVD', 'COURT': 'CT', 'DRIVE': 'DR', 'HIGHWAY': 'HWY', 'LANE': 'LN',
        'PARKWAY': 'PKWY', 'PLACE': 'PL', 'PLAZA': 'PLZ', 'ROAD': 'RD', 'SQUARE': 'SQ', 'STREET': 'ST', 'TERRACE': 'TER'
    } -%}
    {#- A direction is shortened only before two more words, since North Avenue is a street. -#}
    nullif(regexp_replace(
        trim({{ 'replace(' * abbreviations | length }}
            regexp_replace(
                regexp_replace(upper({{ street }}), '[.'']|(\s(APT|BLDG|FL|FLOOR|STE|SUITE|UNIT)\M|[#(,]).*', '', 'g') || ' ',
                '[^[:alnum:]]+', ' ', 'g')
            {%- for word, short in abbreviations.items() %}, ' {{ word }} ', ' {{ short }} '){% endfor %}),
        '^(?:(N)ORTH|(S)OUTH|(E)AST|(W)EST)(?= \w+ )', '\1\2\3\4'), '')
{%- endmacro %}

{#
    The key of geocoded_address_cache: `100 N STATE ST, CHICAGO, IL`, or null without a number and a street.
    A range of numbers gives its first. A block whose last digits are hidden keeps them as X: `1XX N STATE ST`.
#}
{% macro normalized_address(line, city="'CHICAGO'", state="'IL'") -%}
    substring(upper({{ line }}) from '^\s*0*(\d{1,6}X{0,2}|XX?)[A-Z]?\M')
    || ' ' || {{ standard_street("regexp_replace(" ~ line ~ ", '^\\s*\\w+(\\s*-\\s*\\d+\\M|\\s+1/2)?', '')") }}
    || ', ' || upper(trim(replace({{ city }}, ',', ''))) || ', ' || upper(trim({{ state }}))
{%- endmacro %}

{# Joins the cache as `cache`, for the rows that have no point of their own. #}
{% macro join_address_cache(line, own_point) -%}
    left join {{ ref('geocoded_address_cache') }} as cache
        on cache.address = case when {{ own_point }} is null then {{ normalized_address(line) }} end
{%- endmacro %}
