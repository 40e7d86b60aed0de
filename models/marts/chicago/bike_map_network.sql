-- One row: the network as parallel lists, which is a fraction of its size as GeoJSON. Junctions are numbered from 0.
with junctions as (
    select node_id, (row_number() over (order by node_id))::integer - 1 as junction
    from (
        select source as node_id from {{ ref('bike_safety_weighted_edges') }}
        union
        select target from {{ ref('bike_safety_weighted_edges') }}
    ) as ends
)

select
    {% for name, value in {
        'source': 'sources.junction',
        'target': 'targets.junction',
        'length_m': 'length_m',
        'cost': 'cost',
        'reverse_cost': 'reverse_cost',
        'crash_score': 'crash_score',
        'is_bikeway': '(quality is not null)::integer',
        'polyline': 'st_asencodedpolyline(geom)',
    }.items() -%}
    coalesce(array_agg({{ value }} order by edge_id), '{}') as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ ref('bike_safety_weighted_edges') }} as edges
inner join junctions as sources on sources.node_id = edges.source
inner join junctions as targets on targets.node_id = edges.target
