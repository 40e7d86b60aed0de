{# Each rule of the parcel models is stated here, once. The models, the scorecard and the tests all read these. #}

{# Why a row is quarantined. The first that holds after repair is its reason. #}
{% macro rejection_rules() %}
    {{ return({
        'missing_parcel_uid': {'when': 'parcel_uid is null', 'label': 'No parcel id'},
        'missing_geometry': {'when': 'not has_geometry', 'label': 'No shape'},
        'geometry_unrepairable': {'when': 'st_isempty(geom)', 'label': 'Shape with no area after repair'},
    }) }}
{% endmacro %}

{# What is doubtful in a record that is published all the same. Each is a column of dim_parcel. #}
{% macro flag_rules() %}
    {{ return({
        'area_mismatch': {
            'when': 'reported_acres > 0 and abs(area_sqft / 43560 - reported_acres) > 0.1 * reported_acres',
            'label': 'Area over 10% from the reported acres',
        },
        'zip_implausible': {
            'when': "situs_zip is not null and coalesce(" ~ zip5('situs_zip') ~ ", '') not between '98000' and '99499'",
            'label': 'ZIP code outside Washington',
        },
        'duplicate_uid': {'when': 'shares_parcel_uid', 'label': 'Parcel id shared with another record'},
    }) }}
{% endmacro %}

{# Two parcels overlap if they share more than `min_sqft`, and coincide from that share of the smaller one. #}
{% macro overlap_rules() %}
    {{ return({'min_sqft': 1, 'coincident_ratio': 0.8}) }}
{% endmacro %}

{#
    The fields that are set against the state's. Only a `compared` field can make a parcel differ: values `drift`
    because the state's copy is older, and an `incomparable` field means something else there.
    A county's block adds its own meanings, and may declare more fields incomparable.
#}
{% macro comparable_fields(county=none) %}
    {% set fields = {
        'situs_address': {'label': 'Address', 'type': 'text', 'comparison': 'compared'},
        'situs_city': {'label': 'City', 'type': 'text', 'comparison': 'compared'},
        'situs_zip5': {'label': 'ZIP code', 'type': 'exact', 'comparison': 'compared'},
        'situs_zip4': {'label': 'ZIP+4', 'type': 'exact', 'comparison': 'compared'},
        'land_use': {'label': 'Land use', 'type': 'exact', 'comparison': 'compared'},
        'value_land': {'label': 'Land value', 'type': 'exact', 'comparison': 'drift', 'merge': 'sum'},
        'value_building': {'label': 'Building value', 'type': 'exact', 'comparison': 'drift', 'merge': 'sum'},
        'sub_address': {
            'label': 'Unit',
            'type': 'text',
            'comparison': 'incomparable',
            'meaning': "the unit; the state may give the condominium's name",
        },
    } %}
    {% if county %}
        {% set block = county_block(county) %}
        {% do refuse_unknown(county, 'incomparable', block.get('incomparable', []), fields) %}
        {% for name, field in fields.items() %}
            {% do field.update({'meaning': block.get('meanings', {}).get(name, field.get('meaning'))}) %}
            {% if name in block.get('incomparable', []) %}{% do field.update({'comparison': 'incomparable'}) %}{% endif %}
        {% endfor %}
    {% endif %}
    {{ return(fields) }}
{% endmacro %}

{# The one schema: each field that a county may map, its type, how rows that share a record key merge, and its default. #}
{% macro parcel_fields() %}
    {{ return({
        'parcel_id': {'type': 'text', 'merge': 'min'},
        'situs_address': {'type': 'text', 'merge': 'min'},
        'sub_address': {'type': 'text', 'merge': 'min'},
        'situs_city': {'type': 'text', 'merge': 'min'},
        'situs_zip': {'type': 'text', 'merge': 'min'},
        'county_land_use': {'type': 'text', 'merge': 'min'},
        'county_land_use_label': {'type': 'text', 'merge': 'min'},
        'value_land': {'type': 'bigint', 'merge': 'sum'},
        'value_building': {'type': 'bigint', 'merge': 'sum'},
        'reported_acres': {'type': 'double precision', 'merge': 'sum'},
        'is_active': {'type': 'boolean', 'merge': 'bool_or', 'default': 'true'},
        'is_stacked': {'type': 'boolean', 'merge': 'bool_or', 'default': 'false'},
        'source_row_id': {'type': 'bigint', 'merge': 'min', 'default': 'objectid'},
    }) }}
{% endmacro %}
