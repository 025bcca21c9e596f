#pragma once

#include <ext/pb_ds/assoc_container.hpp>

#include <cstddef>
#include <tuple>
#include <vector>

namespace clustersim::schedule::slurm {

/// The members of an account by a key, which can say how many users stand before a key without going through them.
class Siblings {
public:
  struct Sibling {
    double key;
    bool is_account;
    std::size_t number;
    std::size_t users; ///< At or below it.

    bool operator<(const Sibling& other) const
    {
      return std::tie(key, is_account, number) < std::tie(other.key, other.is_account, other.number);
    }
  };

  void insert(const Sibling& sibling) { tree_.insert(sibling); }
  void erase(const Sibling& sibling) { tree_.erase(sibling); }

  /// Of the siblings with a lower key and, if `with_tied_users`, the users with this one.
  std::size_t users_before(double key, bool with_tied_users = false) const
  {
    return users_below({key, with_tied_users, 0, 0});
  }
  void add_accounts_at(double key, std::vector<std::size_t>& numbers) const
  {
    for (auto account = tree_.lower_bound({key, true, 0, 0}); account != tree_.end() && account->key == key; ++account)
      numbers.push_back(account->number);
  }

private:
  /// Keeps the users of each subtree. libstdc++ sets the names.
  template <class ConstNode, class Node, class, class>
  struct CountUsers {
    using metadata_type = std::size_t;

    void operator()(Node node, ConstNode none) const
    {
      const auto below = [&](ConstNode child) { return child != none ? child.get_metadata() : 0; };
      const_cast<std::size_t&>(node.get_metadata()) =
          (*node)->users + below(node.get_l_child()) + below(node.get_r_child());
    }
  };

  std::size_t users_below(const Sibling& bound) const
  {
    std::size_t users = 0;
    for (auto node = tree_.node_begin(); node != tree_.node_end();) {
      const auto left = node.get_l_child();
      if (**node < bound) {
        users += (*node)->users + (left != tree_.node_end() ? left.get_metadata() : 0);
        node = node.get_r_child();
      } else {
        node = left;
      }
    }
    return users;
  }

  __gnu_pbds::tree<Sibling, __gnu_pbds::null_type, std::less<>, __gnu_pbds::rb_tree_tag, CountUsers> tree_;
};

} // namespace clustersim::schedule::slurm
