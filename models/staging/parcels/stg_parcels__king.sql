{{ conform_parcels('king') }}
