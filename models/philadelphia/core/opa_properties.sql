-- One row per row of the city's file, typed. `geom` is a point in EPSG:4326.
{%- set properties = source('philadelphia', 'opa_properties') %}
{#- Older editions have `the_geom`, in hex, in place of `shape`. #}
{%- set names = adapter.get_columns_in_relation(properties) | map(attribute='name') | list %}
{%- set point = 'coalesce(' ~ (['shape', 'the_geom'] | select('in', names) | join(', ')) ~ ')' %}
select
    {{ property_id('parcel_number') }} as property_id,
    {{- core_columns(
        properties,
        numbers=[
            'market_value', 'taxable_land', 'taxable_building', 'exempt_land', 'exempt_building', 'homestead_exemption',
            'sale_price', 'total_area', 'total_livable_area', 'frontage', 'depth', 'year_built', 'number_of_bedrooms',
            'number_of_bathrooms', 'number_of_rooms', 'number_stories', 'garage_spaces', 'fireplaces',
            'interior_condition', 'exterior_condition',
        ],
        dates=['assessment_date', 'market_value_date', 'recording_date', 'sale_date'],
    ) }},
    case
        when trim({{ point }}) <> '' and {{ point }} not ilike '%empty%' then st_transform(trim({{ point }})::geometry, 4326)
    end::geometry(point, 4326) as geom
from {{ properties }}
