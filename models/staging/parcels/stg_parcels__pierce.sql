{{ conform_parcels('pierce') }}
